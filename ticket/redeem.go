package ticket

import (
	"context"
	"errors"
	"time"

	"github.com/hindcast/hindcast"
)

// Redeem marks a good ticket as used, and returns whom it admits. A refused ticket is not marked,
// and the error is a [hindcast.Disconnect] that says why. A server calls it when the Checker is its
// [hindcast.ServerConfig.Tickets].
func (c *Checker) Redeem(_ context.Context, token string, now time.Time) (hindcast.Applicant, error) {
	claims, err := c.check(token, now)
	refusal := hindcast.Disconnect{Reason: hindcast.ReasonBadTicket}
	switch {
	case err == nil:
		data, err := c.joinData(claims.Data)
		return hindcast.Applicant{Identity: claims.Identity, Name: claims.Name, Room: claims.Room, JoinData: data}, err
	case errors.Is(err, errExpired):
		refusal.Reason = hindcast.ReasonExpiredTicket
	case errors.Is(err, errUsed):
		refusal.Reason = hindcast.ReasonUsedTicket
	default:
		refusal.Detail = err.Error()
	}
	return hindcast.Applicant{}, refusal
}
