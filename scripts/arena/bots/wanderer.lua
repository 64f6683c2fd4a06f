-- Walks about at random.

while true do
  local angle = math.random() * 2 * math.pi
  send("move", { x = math.cos(angle), y = math.sin(angle) })
  sleep(0.5 + math.random())
end
