// A shooter, written as it would be for AppGameKit.
' run: --inputs {dir}/inputs.jsonl
#constant SPEED 4

SetErrorMode(2)
SetWindowTitle( "Rocks" )
SetWindowSize( 1024, 768, 0 )
SetVirtualResolution( 320, 240 )
SetOrientationAllowed( 1, 1, 1, 1 )
SetSyncRate( 60, 0 )
SetScissor( 0,0,0,0 )
UseNewDefaultFonts( 1 )

type tThing
	spr as integer
	vy as float
endtype

global dim rocks[2] as tThing
global shots as tThing[]
global score as integer = 0

ship = CreateSprite( LoadImage( "ship.png" ) )
SetSpritePosition( ship, 0, GetVirtualHeight() - GetSpriteHeight(ship) )
label = CreateText( "0" )
gosub make_rocks

do
	if GetRawKeyState(39) = 1 then SetSpriteX( ship, GetSpriteX(ship) + SPEED )
	if GetPointerPressed() = 1 then Fire( GetSpriteXByOffset(ship), GetSpriteY(ship) )
	MoveShots()  ' expect 29: hit rock 1
	SetTextString( label, "Score: " + str(score) )
	if GetRawKeyPressed(27) then exit
	Print( ScreenFPS() )
	Sync()
loop
Log( GetTextString(label) + ", shots " + str(shots.length + 1) )  ' expect 60: Score: 10, shots 0
end

make_rocks:
	img = LoadImage( "rock.png" )
	for i = 0 to rocks.length
		rocks[i].spr = CreateSprite( img )
		SetSpritePosition( rocks[i].spr, i * 50, 100 )
	next i
return

function Fire( x#, y# )
	shot as tThing
	shot.spr = CreateSprite( 0 )
	shot.vy = -10
	SetSpritePositionByOffset( shot.spr, x#, y# )
	shots.insert( shot )
endfunction

function MoveShots()
	for s = shots.length to 0 step -1
		SetSpriteY( shots[s].spr, GetSpriteY(shots[s].spr) + shots[s].vy )
		for r = 0 to rocks.length
			if GetSpriteCollision( shots[s].spr, rocks[r].spr ) = 1
				Log( "hit rock " + str(r) )
				DeleteSprite( shots[s].spr ) : shots.remove( s )
				DeleteSprite( rocks[r].spr ) : rocks.remove( r )
				inc score, 10
				exit
			endif
		next r
	next s
endfunction
