package client

import (
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/view"
)

// A holdings is the contents of a client's lists. They outlast a connection, as a picture does.
type holdings struct {
	pages    schema.Pages
	pictures []*view.Picture // that the game may still be reading
}

// Pages returns the contents of the lists in the client's pictures.
func (c *Client) Pages() *schema.Pages { return &c.holdings.pages }

func (h *holdings) lend(p *view.Picture) {
	if !slices.Contains(h.pictures, p) {
		h.pictures = append(h.pictures, p)
	}
}

// MarkPages implements schema.Holder.
func (c *Client) MarkPages(store *schema.Pages) {
	for _, s := range [...]*session{c.session, c.shown} {
		if s != nil {
			s.predictor.MarkPages(store)
		}
	}
	for _, p := range c.holdings.pictures {
		p.MarkPages(store)
	}
}

func (in inbound) Shipment(piece []byte, last bool) bool {
	return in.session.mirror.AddShipment(piece, last)
}
