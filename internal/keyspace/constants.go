package keyspace

// The splitter's constants.
var (
	Near, Trust, MinLetters, PLetters = 1.0, 0.6, 4.0, 0.7
	Alpha, Beta                       = 1.0, 4.0
	PRare, PRare0, PDigit             = 0.005, 0.03, 0.7
	Deep, Large                       = 0.125, 0.03
	Unproven, Cap0, Cap1              = 4.0, 50.0, 1.0
	T0, T1, TPow, Fair                = 1.0, 0.1, 0.5, 0.7
	Boost, K, Small, Round            = 0.3, 2.0, 0.05, 0.3
)
