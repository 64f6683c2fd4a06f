-- The map, cut into regions. Each region is a scope that holds its walls and whatever stands in it,
-- and a player watches only the regions next to their own. That is the whole fog of war.
local maze = { TILE = 24, COLUMNS = 35, ROWS = 25, SPAN = 5 }

local TILE, COLUMNS, ROWS, SPAN = maze.TILE, maze.COLUMNS, maze.ROWS, maze.SPAN
local secret = scope("secret")

function maze.centre(tile) return (tile + 0.5) * TILE end
function maze.region_name(across, down) return ("region:%d,%d"):format(across, down) end
function maze.region_at(column, row) return scope(maze.region_name(column // SPAN, row // SPAN)) end
function maze.is_wall(column, row) return secret.walls[row * COLUMNS + column] end

-- Tiles with two odd coordinates are never walls.
function maze.random_tile()
  return 2 * math.random(COLUMNS // 2) - 1, 2 * math.random(ROWS // 2) - 1
end

local function add_wall(column, row)
  secret.walls[row * COLUMNS + column] = true
  sprite(("wall:%d,%d"):format(column, row),
    { image = "wall.png", x = maze.centre(column), y = maze.centre(row), w = TILE, pixelated = true },
    maze.region_at(column, row))
end

local function add_floor(column, row)
  sprite(("floor:%d,%d"):format(column, row), { image = "floor.png", x = maze.centre(column), y = maze.centre(row),
    w = SPAN * TILE, pixelated = true, layer = -1 }, maze.region_at(column, row))
end

-- A pillar grows at most one wall, right or down, so no part is ever closed off.
function maze.build()
  if secret.walls then return end
  secret.walls = map {}
  for row = 0, ROWS - 1 do
    for column = 0, COLUMNS - 1 do
      if column % SPAN == SPAN // 2 and row % SPAN == SPAN // 2 then add_floor(column, row) end
      if column % (COLUMNS - 1) == 0 or row % (ROWS - 1) == 0 then
        add_wall(column, row)
      elseif column % 2 == 0 and row % 2 == 0 then
        add_wall(column, row)
        local way = math.random(3)
        if way < 3 then add_wall(column + way % 2, row + way // 2) end
      end
    end
  end
end

-- Puts a sprite on a tile, and so in that tile's region.
function maze.place(name, thing, column, row)
  if thing.column then remove_sprite(name, maze.region_at(thing.column, thing.row)) end
  thing.column, thing.row = column, row
  maze.region_at(column, row).display.sprites[name] = thing
end

function maze.scatter(name, thing)
  maze.place(name, thing, maze.random_tile())
  thing.x, thing.y = maze.centre(thing.column), maze.centre(thing.row)
  thing.teleports = (thing.teleports or 0) + 1
end

return maze
