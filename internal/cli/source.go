package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/lakescan/lakescan/internal/listfile"
	"github.com/lakescan/lakescan/internal/source"
)

// sourceFlags say where the list of files comes from.
type sourceFlags struct {
	storeFlags
	listing string
}

func (f *sourceFlags) add(flags *pflag.FlagSet) {
	f.storeFlags.add(flags)
	flags.StringVar(&f.listing, "listing", "", "take the files from a saved listing or an inventory manifest in `FILE`, not from the store")
}

// withSource runs work against the stores, under --timeout and with a progress line. With no
// locations, it takes the one that the saved listing names.
func withSource[R any](ctx context.Context, a *app, f *sourceFlags, locations []string,
	work func(ctx context.Context, src *source.Source, locations []string) (R, error),
) (result R, err error) {
	pool, err := a.pool(&f.storeFlags)
	if err != nil {
		return result, err
	}
	ctx, cancel := a.withTimeout(ctx)
	defer cancel()
	defer a.showProgress(pool.Meter())()

	src := &source.Source{Pool: pool}
	if f.listing != "" {
		if src.Saved, err = listfile.Open(ctx, pool, f.listing); err != nil {
			return result, err
		}
		if len(locations) == 0 && src.Saved.Location() != "" {
			locations = []string{src.Saved.Location()}
		}
	}
	if len(locations) == 0 {
		return result, usageErrorf("name a location, such as s3://lake/sales or ./sales")
	}
	for _, location := range locations {
		if _, err := pool.Locate(location); err != nil {
			return result, usageErrorf("%w", err)
		}
	}
	return work(ctx, src, locations)
}
