test("the heart beats while the frog jumps", function(t)
  local room = t.room()
  local function expect(heart_width, frog_y)
    local sprites = room.state.display.sprites
    t.equal({ sprites["main.bas:100001"].w, sprites["main.bas:100002"].y }, { heart_width, frog_y })
  end
  expect(96, 500)
  room:step(24)
  expect(80, 200)
  room:step(26)
  expect(80, 525)
  room:step(10)
  expect(96, 320)
end)
