package plan

import (
	"errors"
	"fmt"
	"math"

	"github.com/lakescan/lakescan/internal/fileindex"
	"github.com/lakescan/lakescan/internal/footers"
	"github.com/lakescan/lakescan/internal/sparkconf"
	"github.com/lakescan/lakescan/internal/stages"
	"github.com/lakescan/lakescan/internal/where"
)

// Request describes a read in the user's words. Zero values are unsaid.
type Request struct {
	Spark          *sparkconf.Settings
	Format         string
	ReaderOptions  map[string]string
	Where, Footers string
	Tasks          bool

	Then             []string
	ShuffleBytes     int64
	TargetPartitions int64
}

// Planner is a request that has been checked.
type Planner struct {
	req     Request
	format  string
	reader  *fileindex.Reader
	where   *where.Expr
	footers footers.Mode
	then    []stages.Op
}

// New checks a request, with no I/O. Its errors are the user's to correct.
func New(req Request) (p *Planner, err error) {
	p = &Planner{req: req}
	if p.format, err = fileindex.ParseFormat(req.Format, req.Spark.Version); err != nil {
		return nil, err
	}
	if p.reader, err = fileindex.NewReader(req.Spark, req.ReaderOptions); err != nil {
		return nil, err
	}
	if p.footers, err = footers.ParseMode(req.Footers); err != nil {
		return nil, err
	}
	if req.Where != "" {
		if p.where, err = where.Parse(req.Where); err != nil {
			return nil, fmt.Errorf("--where: %w", err)
		}
	}
	for _, text := range req.Then {
		op, err := stages.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("--then: %w", err)
		}
		p.then = append(p.then, op)
	}
	switch {
	case req.TargetPartitions < 0 || req.TargetPartitions > math.MaxInt32:
		return nil, fmt.Errorf("--target-partitions must be from 1 to %d", math.MaxInt32)
	case !p.isSpark() && (req.TargetPartitions > 0 || len(req.Then) > 0):
		return nil, errors.New("--then and --target-partitions describe Spark; leave them out, or leave out --engine")
	}
	return p, nil
}

func (p *Planner) isSpark() bool { return p.req.Spark.Engine == sparkconf.Spark }
