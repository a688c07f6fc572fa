package secure

import "encoding/binary"

// AppendUnknown appends to b the datagram that says that a server has no connection with an id. It is not
// authenticated, but a sender off the path cannot know the id.
func AppendUnknown(b []byte, id uint32) []byte {
	return binary.BigEndian.AppendUint32(append(b, typeUnknown), id)
}

// IsUnknown reports whether a datagram says that of this session.
func (s *Session) IsUnknown(b []byte) bool {
	return len(b) == 1+idSize && b[0] == typeUnknown && binary.BigEndian.Uint32(b[1:]) == s.id
}
