package cli

import (
	"github.com/spf13/pflag"

	"github.com/lakescan/lakescan/internal/store"
	"github.com/lakescan/lakescan/storage"
	"github.com/lakescan/lakescan/storage/local"
)

// storeFlags say how to reach the stores.
type storeFlags struct {
	concurrency int
}

func (f *storeFlags) add(flags *pflag.FlagSet) {
	flags.IntVar(&f.concurrency, "concurrency", 0, "most requests in flight; 1 lists one page after another (default: automatic)")
}

func (f *storeFlags) backends() []storage.Backend {
	return []storage.Backend{local.New(local.Options{})}
}

// pool returns the stores of this run.
func (a *app) pool(f *storeFlags) (*store.Pool, error) {
	if f.concurrency < 0 {
		return nil, usageErrorf("--concurrency must be 1 or more")
	}
	backends := a.backends
	if backends == nil {
		backends = f.backends()
	}
	return store.NewPool(backends, store.Options{Concurrency: f.concurrency}), nil
}
