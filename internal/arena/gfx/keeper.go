package gfx

// A Keeper is a Device that remembers what it has made and been given, so that all of it can be made again
// when a browser has lost its context. What was drawn into a shadow map is not kept.
type Keeper struct {
	Device
	makers  []func(Device) error
	buffers map[Buffer][]float32
	images  map[Texture]keptImage
}

type keptImage struct {
	size int
	rgba []byte
}

// Keep wraps a device that has yet to make anything.
func Keep(d Device) *Keeper {
	return &Keeper{Device: d, buffers: map[Buffer][]float32{}, images: map[Texture]keptImage{}}
}

// Restore moves to a fresh device of the same kind. Things are made in the same order, so handles stay good.
func (k *Keeper) Restore(fresh Device) error {
	for _, again := range k.makers {
		if err := again(fresh); err != nil {
			return err
		}
	}
	for b, data := range k.buffers {
		fresh.Upload(b, data)
	}
	for t, image := range k.images {
		fresh.UploadRows(t, 0, image.rgba)
	}
	k.Device = fresh
	return nil
}

func made[Handle ~int](k *Keeper, maker func(Device) Handle) Handle {
	k.makers = append(k.makers, func(d Device) error {
		maker(d)
		return nil
	})
	return maker(k.Device)
}

// NewProgram implements [Device].
func (k *Keeper) NewProgram(vertex, fragment string) (Program, error) {
	program, err := k.Device.NewProgram(vertex, fragment)
	if err == nil {
		k.makers = append(k.makers, func(d Device) error {
			_, err := d.NewProgram(vertex, fragment)
			return err
		})
	}
	return program, err
}

// NewBuffer implements [Device].
func (k *Keeper) NewBuffer() Buffer { return made(k, Device.NewBuffer) }

// NewLayout implements [Device].
func (k *Keeper) NewLayout(streams ...Stream) Layout {
	kept := append([]Stream(nil), streams...)
	return made(k, func(d Device) Layout { return d.NewLayout(kept...) })
}

// NewImage implements [Device].
func (k *Keeper) NewImage(size int) Texture {
	t := made(k, func(d Device) Texture { return d.NewImage(size) })
	k.images[t] = keptImage{size, make([]byte, 4*size*size)}
	return t
}

// NewShadowMap implements [Device].
func (k *Keeper) NewShadowMap(size int) Texture {
	return made(k, func(d Device) Texture { return d.NewShadowMap(size) })
}

// Upload implements [Device].
func (k *Keeper) Upload(b Buffer, data []float32) {
	k.buffers[b] = append(k.buffers[b][:0], data...)
	k.Device.Upload(b, data)
}

// UploadRows implements [Device].
func (k *Keeper) UploadRows(t Texture, y int, rgba []byte) {
	image := k.images[t]
	copy(image.rgba[4*image.size*y:], rgba)
	k.Device.UploadRows(t, y, rgba)
}
