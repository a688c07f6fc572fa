package main

import (
	"image"
	"image/color"
	"math/rand/v2"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hindcast/hindcast/examples/raid/rules"
)

// Pictures have 16 dots to the metre, and a dot is two pixels.
const (
	tileDots     = 16
	tileVariants = 8
)

var (
	white  = rgb(0xfff8ec)
	ink    = rgb(0x21161a)
	gold   = rgb(0xffd257)
	red    = rgb(0xf0483e)
	green  = rgb(0x7fe08a)
	dust   = rgb(0xc9a583)
	coats  = [rules.SquadSize]color.NRGBA{rgb(0x3fb8a8), rgb(0xa678e6), rgb(0xf2f2e4), rgb(0x4a94ff)}
	colour = map[rune]color.NRGBA{
		'k': ink, 'w': white, 'y': gold, 'r': red, 'Y': rgb(0xc98f2b), 'p': rgb(0xe8b088), 'g': rgb(0x8d949c),
		'G': rgb(0x565c66), 'b': rgb(0x94592f), 'B': rgb(0x633a22), 'c': rgb(0x7fe6f2), 'd': rgb(0x2fa3d6),
		'o': rgb(0x66793f), 'O': rgb(0x46552e), 'l': rgb(0x869b55),
	}
)

// Each picture is rows of letters from the table of colours, but for C, which is a coat. Those that turn
// face right.
const (
	soldierDots = `
		.......kkkk.........
		......kCCCCk........
		.....kkCCCCCkkk.....
		....kbbkkkkCCppk....
		....kbkCCwCkkkkkkkkk
		....kBkCCCCCkGGggggk
		....kBkCCCCCkkkkkkkk
		....kbkCCCCkkppk....
		....kbbkkkkCCkk.....
		.....kkCCCCCk.......
		......kCCCCk........
		.......kkkk.........`
	jeepDots = `
		....kkkkkkkk..............kkkkkkkk......
		....kGkGkGkk..............kGkGkGkk......
		.kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk..
		krllllllllllllllllllllllllkllllllllllkk.
		kroooooooooooooooooooooookckooooooooyykG
		kloOOOOOOOOOOOOOOOOOOOOOOkckooooooooyykG
		kloOOOOOOOOOOOOOOOOOkbbbOkckolllllloookG
		kloOoOoOoOoOoOoOoOOOkbbbOkckooooooooookG
		kloOOOOOOOOOOOOOOOOOkbbbOkdkoooowoooOokG
		kloOOOOOOOOOOOOOOOOOkBBBOkdkoooowoooookG
		kloOoOoOoOoOoOoOoOOOOOOOOkdkoowwwwwoOokG
		kloOOOOOOOOOOOOOOOOOOOOOOkdkooowwwooookG
		kloOOOOOOOOOOOOOOOOOOOOOOkdkoowwowwoOokG
		kloOoOoOoOoOoOoOoOOOOOOOOkdkooooooooookG
		kloOOOOOOOOOOOOOOOOOkbbbOkdkooooooooOokG
		kloOkbbbOOOOOOOOOOOOkbbbOkckooooooooookG
		kloOkbbbOoOoOoOoOOOOkbbbOkckolllllloookG
		kloOkBBBOOOOOOOOOOOOkBBBOkckooooooooyykG
		kroooooooooooooooooooooookckooooooooyykG
		krOOOOOOOOOOOOOOOOOOOOOOOOkOOOOOOOOOOkk.
		.kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk..
		....kGkGkGkk..............kGkGkGkk......
		....kkkkkkkk..............kkkkkkkk......`
	gunDots = `
		......................kk............
		....................kkGGk...........
		...................kGGGGkkkkkkkkkkkk
		...................kggggggGgGgGggggk
		...................kGGGGkkkkkkkkkkkk
		....................kkGGk...........
		......................kk............`
	chestDots = `
		.kkkkkkkkkkkkkk.
		kbyYbbbbbbbbyYbk
		kbyYbbbbbbbbyYbk
		kByYBBBBBBBByYBk
		kbyYbbbbbbbbyYbk
		kkkkkkkyykkkkkkk
		kByYBBkyYkBByYBk
		kbyYbbbkkbbbyYbk
		kByYBBBBBBBByYBk
		.kkkkkkkkkkkkkk.`
	sackDots   = "..kkkkk.. ...kyk... ..kbbbk.. .kbbbbbk. kbbbbbbBk kbbbbbBBk kBbbbBBBk .kkkkkkk."
	scrapDots  = "...kkkk... .kkkggkkk. .kgggggGk. kkggkkgGkk kggk..kGGk kggk..kGGk kkggkkGGkk .kgGGGGGk. .kkkGGkkk. ...kkkk..."
	medkitDots = "...kkkk... kkkk..kkkk kwwwwwwwwk kwwwrrwwwk kwwrrrrwwk kwwrrrrwwk kwwwrrwwwk kggggggggk kkkkkkkkkk"
	goldDots   = "..kkkkkkk.. .kwwyyyyyk. .kyyyyyyyk. kYyyyyyyyYk kYYYYYYYYYk kkkkkkkkkkk"
	gemDots    = "..kkkkkk.. .kwwccddk. kwccccdddk kcwwccdddk .kccccddk. ..kccddk.. ...kcdk... ....kk...."
)

// tileColours are the plain colours of the tiles, as the small map shows them.
var tileColours = [...]color.NRGBA{
	rules.Sand: rgb(0xdcb57e), rules.Road: rgb(0xc39c6c), rules.Floor: rgb(0xa8998a), rules.Rubble: rgb(0xcfa474),
	rules.Cracked: rgb(0xa8683f), rules.Earth: rgb(0x96553a), rules.Brick: rgb(0x6f6a74), rules.Bedrock: rgb(0x4a3034),
}

// art is the game's pictures.
type art struct {
	jeep, gun, guard, chest, sack *ebiten.Image
	raiders                       [rules.SquadSize]*ebiten.Image
	wares                         [4]*ebiten.Image
	// tiles are the tops of the tiles, and faces the south sides of walls.
	tiles, faces [len(tileColours)][tileVariants]*ebiten.Image
}

func newArt() *art {
	a := &art{
		jeep:  paint(jeepDots, ink),
		gun:   paint(gunDots, ink),
		guard: paint(soldierDots, red),
		chest: paint(chestDots, ink),
		sack:  paint(sackDots, ink),
	}
	for i, coat := range coats {
		a.raiders[i] = paint(soldierDots, coat)
	}
	for ware, dots := range [...]string{rules.Scrap: scrapDots, rules.Medkit: medkitDots, rules.Gold: goldDots, rules.Gem: gemDots} {
		a.wares[ware] = paint(dots, ink)
	}
	chance := rand.New(rand.NewPCG(7, 7))
	for tile := range a.tiles {
		for variant := range tileVariants {
			a.tiles[tile][variant] = paintTile(rules.Tile(tile), variant, chance)
			a.faces[tile][variant] = paintFace(rules.Tile(tile), chance)
		}
	}
	return a
}

func paint(dots string, coat color.NRGBA) *ebiten.Image {
	rows := strings.Fields(dots)
	return plot(len(rows[0]), len(rows), func(x, y int) color.NRGBA {
		if rows[y][x] == 'C' {
			return coat
		}
		return colour[rune(rows[y][x])]
	})
}

func paintTile(tile rules.Tile, variant int, chance *rand.Rand) *ebiten.Image {
	stone := image.Pt(2+chance.IntN(10), 2+chance.IntN(11))
	return plot(tileDots, tileDots, func(x, y int) color.NRGBA {
		light := 0.985 + 0.03*chance.Float64()
		onStone := image.Pt(x, y).Sub(stone).In(image.Rect(0, 0, 3, 2))
		switch {
		case tile == rules.Floor && (x == 0 || y == 0):
			light = 0.86
		case tile == rules.Brick && (y%4 == 0 || (x+y/4*4)%8 == 0):
			light = 0.75
		case tile == rules.Cracked && (x == 5+y/2+y%3/2 || y == 11-x/3-x%4/3 || x == 0 || y == 0):
			light = 0.55
		case tile == rules.Rubble && (onStone || chance.IntN(14) == 0):
			light = 0.7
		case tile == rules.Sand && variant == 0 && onStone && (x+y)%2 == 0:
			return colour['l']
		case tile == rules.Earth && variant > 4 && x >= stone.X && y == stone.Y+x/6:
			light = 0.84
		case variant < 3 && onStone:
			light = 1.1 - 0.22*float64(y-stone.Y)
		case chance.IntN(28) == 0:
			light = 0.92
		}
		return shade(tileColours[tile], light)
	})
}

func paintFace(tile rules.Tile, chance *rand.Rand) *ebiten.Image {
	layers := [...]float64{1.25, 0.74, 0.7, 0.6, 0.68, 0.62, 0.5}
	return plot(tileDots, len(layers), func(_, y int) color.NRGBA {
		return shade(tileColours[tile], layers[y]+0.06*chance.Float64())
	})
}

func plot(width, height int, dot func(x, y int) color.NRGBA) *ebiten.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		picture.SetNRGBA(i%width, i/width, dot(i%width, i/width))
	}
	return ebiten.NewImageFromImage(picture)
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

func shade(c color.NRGBA, light float64) color.NRGBA {
	lit := func(v uint8) uint8 { return uint8(min(float64(v)*light, 255)) }
	return color.NRGBA{lit(c.R), lit(c.G), lit(c.B), c.A}
}

func faded(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}
