-- Strings. Positions count characters from 1.
local R = ...

local measured, measured_length

-- A loop over a string's characters asks again and again. Text that is not UTF-8 counts in bytes.
local function length(text)
  if text ~= measured then measured, measured_length = text, utf8.len(text) or #text end
  return measured_length
end
R.Len = length

-- The byte at which a character starts; one past the end for a position past the last.
local function byte_at(text, position)
  if position > length(text) then return #text + 1 end
  return length(text) == #text and position or utf8.offset(text, position)
end

local function position_at(text, byte)
  return length(text) == #text and byte or utf8.len(text, 1, byte - 1) + 1
end

function R.Mid(text, position, count)
  local first = byte_at(text, math.max(position, 1))
  if not count or count < 0 or count > #text or first > #text then return text:sub(first) end
  return text:sub(first, byte_at(text, math.max(position, 1) + count) - 1)
end

function R.Left(text, count) return R.Mid(text, 1, math.max(count, 0)) end
function R.Right(text, count) return count > 0 and R.Mid(text, length(text) - count + 1) or "" end
function R.ByteLen(text) return #text end
function R.Spaces(count) return (" "):rep(count) end

-- Capitals from `first` to `last` have their small letters `distance` further on: Latin, Greek and
-- Cyrillic. Where that is 1, the two alternate.
local alphabets = {
  { 0xC0, 0xD6, 32 }, { 0xD8, 0xDE, 32 }, { 0x391, 0x3A1, 32 }, { 0x3A3, 0x3AB, 32 },
  { 0x400, 0x40F, 80 }, { 0x410, 0x42F, 32 }, { 0x100, 0x12E, 1 }, { 0x132, 0x136, 1 },
  { 0x139, 0x147, 1 }, { 0x14A, 0x176, 1 }, { 0x179, 0x17D, 1 }, { 0x178, 0x178, -121 },
}

local function change_case(text, is_to_lower)
  return (text:gsub("[\xC3-\xD1][\x80-\xBF]", function(letter)
    local code = utf8.codepoint(letter)
    for _, alphabet in ipairs(alphabets) do
      local first, last, distance = table.unpack(alphabet)
      local capital = is_to_lower and code or code - distance
      if capital >= first and capital <= last and (distance ~= 1 or (capital - first) % 2 == 0) then
        return utf8.char(is_to_lower and capital + distance or capital)
      end
    end
  end))
end

function R.Upper(text) return change_case(text:upper(), false) end
function R.Lower(text) return change_case(text:lower(), true) end

function R.Asc(text)
  return utf8.len(text, 1, math.min(#text, 1)) == 1 and utf8.codepoint(text) or text:byte() or 0
end

function R.Chr(code)
  if code < 0 or code > 0x10FFFF or (code >= 0xD800 and code <= 0xDFFF) then
    R.fail("%d is not the code of a character", code)
  end
  return utf8.char(code)
end

function R.Hex(value) return ("%X"):format(value) end

function R.Bin(value)
  local digits = ""
  repeat
    digits, value = (value & 1) .. digits, value >> 1
  until value == 0
  return digits
end

function R.Val(text, base)
  base = base or 10
  if base < 2 or base > 36 then R.fail("the base must be from 2 to 36, not %d", base) end
  local sign, digits = text:match("^%s*([+-]?)(%w*)")
  local value = 0
  for digit in digits:gsub(base == 16 and "^0[xX]" or "^$", ""):gmatch(".") do
    local worth = tonumber(digit, base)
    if not worth then break end
    value = value * base + worth
  end
  return sign == "-" and -value or value
end

function R.ValFloat(text)
  local number, rest = text:match("^%s*([+-]?%d*%.?%d*)()")
  return (tonumber(number .. (text:match("^[eE][+-]?%d+", rest) or "e0")) or 0) + 0.0
end

-- Changing case keeps every character's length, so positions carry over.
local function fold(text, part, ignores_case)
  if ignores_case == 0 then return text, part end
  return R.Lower(text), R.Lower(part)
end

function R.FindString(text, part, ignores_case, start)
  text, part = fold(text, part, ignores_case)
  local found = part ~= "" and text:find(part, byte_at(text, math.max(start or 1, 1)), true)
  return found and position_at(text, found) or 0
end

function R.FindStringReverse(text, part, ignores_case, start)
  text, part = fold(text, part, ignores_case)
  local limit = start and start > 0 and byte_at(text, start) or #text
  local from = math.max(#text - limit - #part + 2, 1)
  local _, last = text:reverse():find(part:reverse(), from, true)
  return part ~= "" and last and position_at(text, #text - last + 1) or 0
end

local function literally(text)
  return (text:gsub("%p", "%%%0"))
end

function R.FindStringCount(text, part, ignores_case, start)
  text, part = fold(R.Mid(text, start or 1), part, ignores_case)
  return part == "" and 0 or select(2, text:gsub(literally(part), ""))
end

function R.CompareString(a, b, ignores_case, count)
  a, b = fold(R.Mid(a, 1, count), R.Mid(b, 1, count), ignores_case)
  return a == b and 1 or 0
end

function R.ReplaceString(text, old, new, count)
  if old == "" then return text end
  return (text:gsub(literally(old), function() return new end, count and count >= 0 and count or nil))
end

local function set_of(characters)
  local set = {}
  for character in characters:gmatch(utf8.charpattern) do set[character] = true end
  return set
end

function R.StripString(text, characters)
  local unwanted = set_of(characters)
  return (text:gsub(utf8.charpattern, function(character) return unwanted[character] and "" end))
end

function R.TrimString(text, characters)
  local unwanted, first, last = set_of(characters or " \t\r\n"), nil, 0
  for from, character in text:gmatch("()(" .. utf8.charpattern .. ")") do
    if not unwanted[character] then first, last = first or from, from + #character - 1 end
  end
  return text:sub(first or 1, last)
end

function R.TruncateString(text, character)
  local found = R.FindStringReverse(text, character, 0)
  return found > 0 and R.Left(text, found - 1) or text
end

local last_split = {}

-- A loop over the tokens splits the text once.
local function split(text, delimiters, keeps_empty)
  local known = last_split
  if known.text == text and known.delimiters == delimiters and known.keeps_empty == keeps_empty then
    return known
  end
  local tokens = { text = text, delimiters = delimiters, keeps_empty = keeps_empty }
  local is_delimiter, start = set_of(delimiters), 1
  local function add(last)
    if last >= start or (keeps_empty and text ~= "") then tokens[#tokens + 1] = text:sub(start, last) end
  end
  for from, character in text:gmatch("()(" .. utf8.charpattern .. ")") do
    if is_delimiter[character] then
      add(from - 1)
      start = from + #character
    end
  end
  add(#text)
  last_split = tokens
  return tokens
end

function R.CountStringTokens(text, delimiters) return #split(text, delimiters, false) end
function R.CountStringTokens2(text, delimiter) return #split(text, delimiter, true) end
function R.GetStringToken(text, delimiters, n) return split(text, delimiters, false)[n] or "" end
function R.GetStringToken2(text, delimiter, n) return split(text, delimiter, true)[n] or "" end
