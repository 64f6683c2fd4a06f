-- A bot sees what its player would see, and sends what a client could send.

while true do
  local star = view.state.display.sprites.star
  send("go", { x = star.x, y = star.y })
  sleep(0.2 + math.random() / 2)
end
