package webtransport

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"slices"
)

// transparencyProof is the extension in which a certificate shows that it was publicly logged
// (RFC 6962, section 3.3).
var transparencyProof = asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 11129, 2, 4, 2}

// isLogged reports whether a certificate comes from a public authority. Chromium's QUIC refuses any other,
// even one that it trusts for HTTPS. The system's roots cannot tell the two apart, as a private root may be
// among them, but only public authorities log what they issue.
func isLogged(c tls.Certificate) bool {
	if len(c.Certificate) == 0 {
		return false
	}
	leaf, err := x509.ParseCertificate(c.Certificate[0])
	if err != nil {
		return false
	}
	return slices.ContainsFunc(leaf.Extensions, func(e pkix.Extension) bool { return e.Id.Equal(transparencyProof) })
}
