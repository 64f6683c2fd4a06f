local hero = sprite("hero", { shape = "rect", x = 1, y = 2 })
print(sprite("hero", { y = 5 }) == hero, sprite("hero") == hero) -- expect 0: true	true
hero.tint = "#ff0000"
sprite(1, { text = "one" })
sprite("gone")
remove_sprite("gone")
remove_sprite("never was", scope("empty"))
sprite("secret", { x = 3 }, scope("fog"))
print(json.encode(scope("fog"))) -- expect 0: {"display":{"sprites":{"secret":{"x":3}}}}
print(json.encode(scope("empty"))) -- expect 0: {}
print(json.encode(state.display.sprites.hero)) -- expect 0: {"shape":"rect","tint":"#ff0000","x":1,"y":5}
remove_sprite("hero")
-- state: {"display": {"sprites": {"1": {"text": "one"}}}}
