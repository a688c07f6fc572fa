package ticket

import (
	"errors"
	"time"

	"github.com/hindcast/hindcast"
)

// Redeem is Check as a server calls it, so a Checker can be a [hindcast.ServerConfig]'s Tickets.
func (c *Checker) Redeem(token string, now time.Time) (hindcast.Applicant, error) {
	claims, err := c.Check(token, now)
	refusal := hindcast.Disconnect{Reason: hindcast.ReasonBadTicket}
	switch {
	case err == nil:
		return hindcast.Applicant{Identity: claims.Identity, Name: claims.Name, Room: claims.Room}, nil
	case errors.Is(err, ErrExpired):
		refusal.Reason = hindcast.ReasonExpiredTicket
	case errors.Is(err, ErrUsed):
		refusal.Reason = hindcast.ReasonUsedTicket
	default:
		refusal.Detail = err.Error()
	}
	return hindcast.Applicant{}, refusal
}
