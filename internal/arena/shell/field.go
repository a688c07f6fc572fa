package shell

// TextFields is offered by a Host whose platform has text fields of its own, with its input methods,
// selection and scripts. Such a host sends no Text events, and no key that goes to a field.
type TextFields interface {
	// Field lays a field, with no border or ground, over the frame that is being drawn. It goes when a
	// frame leaves it out.
	Field(f Field) FieldState
}

// A Field is a text field as the app wants it.
type Field struct {
	// Hint shows while the field is empty, and tells it from the others.
	Hint, Text string
	MaxBytes   int
	Secret     bool
	Box        Box
	// Focus gives it the keyboard now, and Select then selects its text.
	Focus, Select bool
}

// A Box is where a field lies and the size of its letters, in pixels.
type Box struct{ X, Y, Width, Height, Letters float32 }

// FieldState is what the player has made of a field.
type FieldState struct {
	Text    string
	Focused bool
	// Entered says that Enter was pressed since the last frame, and Cut that the latest edit did not fit.
	Entered, Cut bool
}
