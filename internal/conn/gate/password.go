package gate

import (
	"crypto/subtle"
	"errors"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/secure"
)

// An exchange is the server's side of one connection's password exchange. A connection gets only
// one, so it is one guess.
type exchange struct {
	response []byte // the whole message, kept so that a repeated request costs no key work
	proof    [secure.ProofSize]byte
	// charged is its source's guesses, if the exchange counts as one that may yet be won back.
	charged *guesses
}

// passwordRequest answers the first message of an exchange, or puts it off for the client to repeat.
func (g *Gate) passwordRequest(c *Conn, message []byte) {
	request, ok := admit.ParsePasswordRequest(message)
	switch {
	case !ok:
		g.end(c, admit.Ending{Reason: admit.Violation, Detail: secure.ErrBadRequest.Error()})
	case g.verifier == nil:
		g.end(c, admit.Ending{Reason: admit.WrongPassword, Detail: "the server has no password"})
	case c.exchange != nil:
		g.tell(c, c.route, c.exchange.response)
	default:
		g.startExchange(c, request)
	}
}

// startExchange charges the guess before it responds: the response tells the client whether it
// was right, and a guesser need never say another word.
func (g *Gate) startExchange(c *Conn, request admit.PasswordRequest) {
	age := g.clock.age()
	guesses := &g.limits.guesses[g.source(c.opening.from)]
	// Whoever has had a seat has proved the password, so no neighbour's guessing keeps them out.
	charged := !g.tokens.knows(keyOf(request.Seat))
	spent := charged && guesses.spent(age)
	if spent && guesses.undecided == 0 {
		g.end(c, admit.Ending{Reason: admit.TooManyGuesses})
		return
	}
	// Undecided guesses may be right, as when a party joins from one address. The rest wait for them.
	if spent || !g.limits.allowExchange(age) {
		g.count.limited.Add(1)
		return
	}
	g.count.exchanges.Add(1)
	response, proof, err := g.verifier.Respond(c.session, request.Body, g.config.Rand)
	if errors.Is(err, secure.ErrBadRequest) {
		g.end(c, admit.Ending{Reason: admit.Violation, Detail: err.Error()})
		return
	}
	if err != nil {
		g.end(c, admit.Ending{Reason: admit.Internal, Detail: err.Error()})
		return
	}
	c.exchange = &exchange{response: append([]byte{admit.MsgPasswordResponse}, response...), proof: proof}
	if charged {
		guesses.charge(age)
		c.exchange.charged = guesses
	}
	g.tell(c, c.route, c.exchange.response)
}

// checkProof returns the refusal that a hello's proof earns, or None.
func (g *Gate) checkProof(c *Conn, proof [secure.ProofSize]byte) admit.Reason {
	if g.verifier == nil {
		return admit.None
	}
	if c.exchange == nil {
		return admit.NeedPassword
	}
	right := subtle.ConstantTimeCompare(proof[:], c.exchange.proof[:]) == 1
	g.closeExchange(c, right)
	if !right {
		return admit.WrongPassword
	}
	return admit.None
}

// closeExchange decides c's guess, if it has one open.
func (g *Gate) closeExchange(c *Conn, right bool) {
	if c.exchange != nil && c.exchange.charged != nil {
		c.exchange.charged.decide(right)
	}
	c.exchange = nil
}

// failExchange records the refusal of a client that took a response and gave no proof.
func (g *Gate) failExchange(c *Conn) {
	g.finish(c, admit.Ending{Reason: admit.WrongPassword})
	g.countRefusal(c)
}
