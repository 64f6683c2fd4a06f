local text = [[{"a":[1,2.0,-0.0,1e+21,"\u0000\"\n"],"b":{},"c":[],"d":true}]]
print(json.encode(json.decode(text)) == text, json.decode("null"), json.encode("x")) -- expect 0: true	nil	"x"
print(json.encode { math.mininteger, 0.1, 100000.0 }) -- expect 0: [-9223372036854775808,0.1,100000.0]
print(pcall(json.decode, "[1,")) -- expect 0: false	json.decode: the text ends too early near byte 3
print(pcall(json.encode, { f = print })) -- expect 0: false	json.encode: JSON cannot hold a function (at value.f)
