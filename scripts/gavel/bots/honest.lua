-- Bids what the lot is worth to it, which no other way of bidding beats when the second price is paid.
while true do
  repeat sleep(0.5) until view.state.lot
  send("bid", view.private.worth)
end
