package state

// MaxCentres bounds the centres that the rules may add to one player's interest.
const MaxCentres = 64

// Sight is what the rules have said of where a player sees from.
type Sight struct {
	// Watch is the entity that the player's interest is centred on, if not their own.
	Watch ID
	// Centres are the entities that it is centred on besides.
	Centres []ID
	// Viewed is the player whom this one views as, or nil. Following it never leads in a circle.
	Viewed *Seat
	// Private says that the spectator is sent what only Viewed would be.
	Private bool
}

// Eye returns the seat whose interest a player has, which is their own unless they are a spectator, and
// whether they are sent what is private to it.
func (s *Seat) Eye() (eye *Seat, private bool) {
	eye, private = s, true
	for eye.Viewed != nil {
		private = private && eye.Private
		eye = eye.Viewed
	}
	return eye, private
}

// ViewingAs is the player whose interest a spectator has, or 0.
func (s *Seat) ViewingAs() Player {
	if eye, _ := s.Eye(); eye != s {
		return eye.ID
	}
	return 0
}

// Predicts reports whether a player's client simulates an entity. A spectator leaves alone the Shared
// ones too, so that they are on one timeline with the player who is being watched.
func (s *Seat) Predicts(e *Entity) bool {
	return e.PredictedBy(s.ID) && (s.Viewed == nil || e.Owner == s.ID || e.Kind.Singleton)
}

// Overhears reports whether a spectator is sent an event because it is addressed to the player whom they
// view as.
func (s *Seat) Overhears(e *Event) bool {
	eye, private := s.Eye()
	return eye != s && (e.To.Reach == ToGroup || e.To.Reach == ToPlayer && private) && e.Reaches(eye)
}

// Watch sets [Sight.Watch].
func (w *Writer) Watch(s *Seat, id ID) { s.Watch = id }

// SetCentres replaces [Sight.Centres].
func (w *Writer) SetCentres(s *Seat, ids []ID) { s.Centres = append(s.Centres[:0], ids...) }

// ViewAs sets [Sight.Viewed] and [Sight.Private].
func (w *Writer) ViewAs(s, viewed *Seat, private bool) {
	s.Viewed = viewed
	s.Private = private && viewed != nil
}
