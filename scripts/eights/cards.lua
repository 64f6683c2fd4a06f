-- The rules that the game and its bots share. A card is its rank and its suit's letter, as in "10H".
local cards = {}

function cards.rank(card) return card:sub(1, -2) end
function cards.suit(card) return card:sub(-1) end

function cards.fits(card, top)
  return cards.rank(card) == "8" or cards.rank(card) == cards.rank(top) or cards.suit(card) == cards.suit(top)
end

function cards.playable(hand, top)
  local found = {}
  for _, card in ipairs(hand) do
    if cards.fits(card, top) then found[#found + 1] = card end
  end
  return found
end

function cards.shuffle(pile)
  for last = #pile, 2, -1 do
    local other = math.random(last)
    pile[last], pile[other] = pile[other], pile[last]
  end
  return pile
end

function cards.new_deck()
  local deck = array {}
  for suit in ("SHDC"):gmatch(".") do
    for rank in ("A 2 3 4 5 6 7 8 9 10 J Q K"):gmatch("%S+") do deck[#deck + 1] = rank .. suit end
  end
  return cards.shuffle(deck)
end

return cards
