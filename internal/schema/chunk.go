package schema

// ChunkVersion stands for the contents of a chunk's row, so it changes when they do.
func (k *Kind) ChunkVersion(row []int64) (version uint64) {
	for _, column := range k.Layout.Lists {
		version = version*31 + uint64(row[column])
	}
	return version
}
