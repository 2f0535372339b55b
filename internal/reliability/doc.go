// Package reliability tests the promises that the provider keeps whatever goes wrong. It holds tests only.
//
// They run the provider under minitf, against a mock in memory, on the clock of testing/synctest. A sweep injects each
// fault at each call of a lifecycle. A history is a seeded series of edits, plans, applies, faults and other people's
// changes. RFS_SOAK=1 makes both exhaustive.
package reliability
