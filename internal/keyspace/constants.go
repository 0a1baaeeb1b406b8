package keyspace

// The splitter's constants.
var (
	Near, Trust, UseEnd, PLetters                 = 1.0, 0.6, 4.0, 0.7
	Alpha, Beta                                   = 1.0, 4.0
	PRare, PRare0, PDigit, PHex, PCont, PName     = 0.005, 0.03, 0.7, 0.7, 0.1, 0.2
	Deep, Large                                   = 0.06, 0.012
	Unproven, Cap0, Cap1                          = 4.0, 50.0, 1.0
	T0, T1, TPow, Fair                            = 0.8, 0.08, 0.5, 0.7
	Boost, BPow, K, Small, Round                  = 0.25, 0.5, 2.0, 0.15, 0.3
	Odds, OwnA, OwnB, SizeK, Busy                 = 0.05, 0.7, 1.0, 3.0, 1.0
	PFloor, U0, U1, Keep, Inherit                 = 0.12, 4.0, 20.0, 0.4, 0.2
	W0, W1, WPow                                  = 60.0, 0.3, 1.0
	Alpha2, Beta2, WK, KName, KUnproven, NameSize = 2.0, 30.0, 2.0, 1.1, 2.0, 0.8
)
