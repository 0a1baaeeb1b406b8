package managed

import (
	"strings"

	"github.com/lakescan/lakescan/internal/catalog"
	"github.com/lakescan/lakescan/internal/filename"
	"github.com/lakescan/lakescan/internal/snapshot"
	"github.com/lakescan/lakescan/report"
)

// Account sets a snapshot beside the listing of its table.
type Account struct {
	Retained report.Volume
	// Unreferenced is nil unless the log's whole history was read.
	Unreferenced *report.Volume
	// Unlisted are live files under the root that the listing lacks.
	Unlisted []string
	// Outside holds the directories beyond the root in which the table has files.
	Outside map[string]bool
}

// identity stands for a key. Two names in a directory can share one, so a file may pass for
// referenced that is not, but never the reverse.
type identity struct {
	dir  string
	hash uint32
}

func identify(key string) identity {
	dir, name := catalog.Split(key)
	return identity{dir, catalog.Hash(name)}
}

type state uint8

const (
	unreferenced state = iota
	retained
	live
	liveAndListed
)

// Reconcile sorts the listed data files of a table into live, retained and unreferenced.
func Reconcile(root string, dirs []*catalog.Dir, snap *snapshot.Snapshot) Account {
	account := Account{Outside: map[string]bool{}}
	states := make(map[identity]state, len(snap.Files)+len(snap.Retained))
	mark := func(key string, s state) {
		id := identify(key)
		if states[id] = s; !strings.HasPrefix(key, root) {
			account.Outside[id.dir] = true
		}
	}
	for _, key := range snap.Retained {
		mark(key, retained)
	}
	for _, key := range snap.Auxiliary {
		mark(key, live)
	}
	for _, f := range snap.Files {
		mark(f.Key, live)
	}

	var unknown report.Volume
	for _, dir := range dirs {
		for _, g := range dir.Groups {
			couldBeData := !g.Class.Hidden && !g.Class.Marker && g.Class.Format != filename.Other && holdsData(dir.Key[len(root):])
			for size, hash := range g.Sizes() {
				switch id := (identity{dir.Key, hash}); {
				case states[id] >= live:
					states[id] = liveAndListed
				case states[id] == retained:
					account.Retained.Files, account.Retained.Bytes = account.Retained.Files+1, account.Retained.Bytes+size
				case couldBeData:
					unknown.Files, unknown.Bytes = unknown.Files+1, unknown.Bytes+size
				}
			}
		}
	}
	if snap.HistoryKnown {
		account.Unreferenced = &unknown
	}
	for _, f := range snap.Files {
		if !f.Foreign && strings.HasPrefix(f.Key, root) && states[identify(f.Key)] == live {
			account.Unlisted = append(account.Unlisted, f.Key)
		}
	}
	return account
}

// holdsData is false for logs, checkpoints of streams, and whatever else lies in hidden folders.
func holdsData(relative string) bool {
	for name := range strings.SplitSeq(relative, "/") {
		if filename.IsHidden(name) {
			return false
		}
	}
	return !strings.HasPrefix(relative, icebergFolder)
}
