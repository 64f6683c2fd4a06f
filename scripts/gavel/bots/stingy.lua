-- Bids half of what the lot is worth to it.
while true do
  repeat sleep(0.5) until view.state.lot
  send("bid", view.private.worth // 2)
end
