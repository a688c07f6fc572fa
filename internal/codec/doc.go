// Package codec is the entropy coder for one entity's row of integer columns.
package codec
