package prom

import (
	"io"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/lakescan/lakescan/report"
)

// Scan writes the text format. If the scan is incomplete, lastComplete is when its job last saw
// everything, or the zero time.
func Scan(w io.Writer, scan *report.Scan, lastComplete time.Time) error {
	families, err := gather(scan, lastComplete, prometheus.Labels{lakeLabel: lake(scan)}).Gather()
	if err != nil {
		return err
	}
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return err
		}
	}
	return nil
}

// LastComplete returns the time that a textfile holds for a scan's job, or the zero time.
func LastComplete(path string, scan *report.Scan) time.Time {
	file, err := os.Open(path)
	if err != nil {
		return time.Time{}
	}
	defer file.Close()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	// What parsed before an error is still good.
	families, _ := parser.TextToMetricFamilies(file)
	for _, metric := range families[lastCompleteMetric].GetMetric() {
		for _, label := range metric.GetLabel() {
			if label.GetName() == lakeLabel && label.GetValue() == lake(scan) {
				return time.Unix(int64(metric.GetGauge().GetValue()), 0)
			}
		}
	}
	return time.Time{}
}
