// Package codec is the entropy coder for one entity's row of integer columns. It is lossless, and
// a row's bits depend only on the row, its [Ref] and the [Book], so a server can encode a row once
// for all the clients that hold the same baselines. A [Trainer] learns better books from the rows
// that have been sent. All arithmetic is on integers.
//
// # Plans
//
// A book has a plan for each shape and each class of reference: no Base, Base alone (three ranges
// of Age) and Base with Prev (seven). One server's clients differ in Age, and residuals grow with
// it. A plan makes each column busy or quiet, and gives it a model.
//
// # Prediction
//
// A column's step is (Base-Prev)*Age/Gap, and its speed is the step's bit length, in 16 levels.
// For each speed the model predicts that 0 to 8 eighths of the step will recur, or all of it plus
// an acceleration. Choosing by speed lets one column ignore rounding noise, follow a run or a
// fall, and disbelieve a teleport. Without Prev, the acceleration serves as a constant velocity.
//
// # Rows
//
// A residual is sent as its bit length in a prefix code, then its sign and its magnitude less the
// leading one, as those bits are close to random. Lengths from 31 up share an escape, which six
// more bits follow. A row is:
//
//  1. The residual of each busy column. Its code depends on its speed and on a hint, the length of
//     the residual before it: what disturbs one column tends to disturb the next.
//  2. If there are quiet columns: for each whose prediction missed, a 1, the number of quiet
//     columns passed over, and the residual; then a 0. So any number of idle fields and regular
//     counters cost one bit together.
//
// If that is longer than [MaxBits], the first residual is an escape and six zeros instead, and
// every column follows at its full width.
//
// # Books
//
// Both sides compute the same family of about a thousand canonical Huffman codes, at most 12 bits
// long, that differ in peak, spread and share of zeros. A model only names one for each speed and
// hint, or inherits its neighbour's. Names are far shorter than tables and take fewer samples to
// learn, any name is a valid code, and receiving a book builds no decoding tables.
//
// A book lists the plans that are not built in, each after its distance from the last, and ends
// with a distance of 0. A plan is each column's role and, unless it never changes, its model.
//
// # Training
//
// The trainer keeps a ring of recent samples for each shape, and so forgets old play. It refits
// after 24 ticks and then at tripling intervals up to 512, a few columns each tick. For each plan it
// encodes held-out samples with the built-in, the current and the fitted version, and keeps the
// one that will cost a client least, counting the plan's own bits. It proposes the book when the
// saving, over twice the time that the last book has lasted, is more than the book's size.
package codec
