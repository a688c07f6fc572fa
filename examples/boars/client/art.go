package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gobold"
)

// Each picture is rows of letters from the palette. The capital letter C is the coat's colour.
const (
	boarBody = `
		...kkkkk.k....
		k.kCCCCCkCk...
		.kCCCCCCCCCk..
		.kCCCCCCCwCCkw
		.kCCCCCCCCCppw
		.kCCCCCCCCkww.
		..kkkkkkkkk...`
	boarLegsApart    = " .kk.....kk.... .ssssssssss..."
	boarLegsTogether = " ...kk.kk...... .ssssssssss..."
	hunterPicture    = `
		...kkkk...
		..kyyyyk..
		kkyyyyyykk
		.kkkkkkkk.
		..kppkpk..
		..kppppk..
		.kCCCCCCk.
		kCCCCCCCCk
		kpCCCCCCpk
		.kCCCCCCk.
		..kk..kk..
		.skksskks.`
	heartPicture = `
		.ww...ww.
		wCCw.wCCw
		wCCCwCCCw
		wCCCCCCCw
		.wCCCCCw.
		..wCCCw..
		...wCw...
		....w....`
	fanPicture = `
		.wwwwwwwww.
		wCkkkCkkkCw
		wkCkkCkkCkw
		wkCkkCkkCkw
		wkkCkCkCkkw
		wkkCkCkCkkw
		wkkkCCCkkkw
		.wwwwwwwww.`
)

// art is the game's pictures and font.
type art struct {
	ground, hunter, friend, heart, fan *ebiten.Image
	boar, angryBoar                    [2]*ebiten.Image
	font                               *text.GoTextFaceSource
}

func newArt() (*art, error) {
	walking := func(coat color.NRGBA) [2]*ebiten.Image {
		return [2]*ebiten.Image{picture(boarBody+boarLegsApart, coat), picture(boarBody+boarLegsTogether, coat)}
	}
	font, err := text.NewGoTextFaceSource(bytes.NewReader(gobold.TTF))
	return &art{
		ground:    plains(),
		hunter:    picture(hunterPicture, color.NRGBA{50, 110, 240, 255}),
		friend:    picture(hunterPicture, color.NRGBA{240, 240, 230, 255}),
		heart:     picture(heartPicture, red),
		fan:       picture(fanPicture, yellow),
		boar:      walking(color.NRGBA{104, 74, 54, 255}),
		angryBoar: walking(color.NRGBA{178, 62, 40, 255}),
		font:      font,
	}, err
}

func picture(letters string, coat color.NRGBA) *ebiten.Image {
	palette := map[rune]color.NRGBA{
		'C': coat, 'k': {46, 32, 26, 255}, 'w': white, 'p': {236, 172, 146, 255}, 'y': {214, 164, 74, 255}, 's': {0, 0, 0, 50},
	}
	rows := strings.Fields(letters)
	img := image.NewNRGBA(image.Rect(0, 0, len(rows[0]), len(rows)))
	for y, row := range rows {
		for x, letter := range row {
			img.SetNRGBA(x, y, palette[letter])
		}
	}
	return ebiten.NewImageFromImage(img)
}

// plains paints patches of grass, with tufts and flowers.
func plains() *ebiten.Image {
	img := image.NewRGBA(image.Rect(0, 0, screenWidth, screenHeight))
	fill := func(x, y, width, height int, c color.Color) {
		draw.Draw(img, image.Rect(x, y, x+width, y+height), image.NewUniform(c), image.Point{}, draw.Src)
	}
	chance := rand.New(rand.NewPCG(1, 2))
	grass := []color.NRGBA{{106, 146, 72, 255}, {114, 152, 74, 255}, {124, 158, 78, 255}, {136, 162, 82, 255}}
	for y := 0; y < screenHeight; y += 8 {
		for x := 0; x < screenWidth; x += 8 {
			u, v := float64(x)/130, float64(y)/90
			dryness := 1.6 + 0.8*(math.Sin(u+2*math.Sin(v*0.7))+math.Sin(v+math.Sin(u*1.3))) + 0.6*chance.Float64()
			fill(x, y, 8, 8, grass[min(int(dryness), len(grass)-1)])
		}
	}
	for i := range 600 {
		x, y := 2*chance.IntN(screenWidth/2), 2*chance.IntN(screenHeight/2)
		tuft := color.NRGBA{88, 128, 60, 255}
		fill(x, y, 2, 6, tuft)
		fill(x+4, y+2, 2, 4, tuft)
		if i%8 == 0 {
			fill(x-1, y-3, 4, 4, color.NRGBA{240, 232, 190, 255})
		}
	}
	return ebiten.NewImageFromImage(img)
}
