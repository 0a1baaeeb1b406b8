package policy

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lakescan/lakescan/internal/rules"
)

func parseText(text string) (string, error) { return text, nil }

func parsePattern(text string) (string, error) {
	if !doublestar.ValidatePattern(text) {
		return "", fmt.Errorf("%q has an unclosed bracket or brace; escape it with a backslash", text)
	}
	return text, nil
}

var sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([kmgt])i?)?b?$`)

// parseSize reads every unit as a power of 1024, as Spark does.
func parseSize(text string) (rules.Bytes, error) {
	if parts := sizePattern.FindStringSubmatch(strings.ToLower(text)); parts != nil {
		size, _ := strconv.ParseFloat(parts[1], 64)
		if parts[2] != "" {
			size = math.Ldexp(size, 10*(1+strings.Index("kmgt", parts[2])))
		} else if strings.Contains(parts[1], ".") {
			size = 0
		}
		if size >= 1 && size <= 1<<60 {
			return rules.Bytes(size), nil
		}
	}
	return 0, fmt.Errorf("%q is not a size above 0; write it as 128m, 1.5GiB or 134217728", text)
}

func parseCount(text string) (int64, error) {
	n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%q is not a whole number from 1; write it in digits only, such as 1000", text)
	}
	return n, nil
}

func parseFactor(text string) (float64, error) {
	factor, err := strconv.ParseFloat(text, 64)
	if err != nil || !(factor >= 1) || math.IsInf(factor, 0) {
		return 0, fmt.Errorf("%q is not a factor from 1; write it as 4 or 2.5", text)
	}
	return factor, nil
}

func parseShare(text string) (rules.Share, error) {
	number, percent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		share /= 100
	}
	if err != nil || !(share > 0 && share <= 1) {
		return 0, fmt.Errorf("%q is not a share above 0 and up to 1; write it as 0.5 or 50%%", text)
	}
	return rules.Share(share), nil
}

// ParseDuration reads a duration as Go spells it, or a whole number of days: "90m", "3d".
func ParseDuration(text string) (time.Duration, error) {
	if number, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return time.Duration(days) * 24 * time.Hour, nil
		}
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, fmt.Errorf("%q is not a duration; write it as 30m, 6h or 3d", text)
	}
	return duration, nil
}

// ParseTime reads a date or a time. It wants the year first, since 01/02/2027 is two dates, and
// takes UTC unless a zone is given.
func ParseTime(text string) (time.Time, error) {
	for _, layout := range []string{"2006-1-2", "2006/1/2", time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04:05Z07:00"} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date with the year first; write it as 2027-01-31", text)
}
