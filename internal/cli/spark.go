package cli

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/lakescan/lakescan/internal/sparkconf"
)

// sparkFlags describe the Spark that will do the reading.
type sparkFlags struct {
	cores          int
	version        string
	conf           []string
	propertiesFile string
	engine         string

	flags *pflag.FlagSet
}

func (f *sparkFlags) add(flags *pflag.FlagSet) {
	f.flags = flags
	flags.IntVar(&f.cores, "cores", 0, "Spark's default parallelism (default: from the conf, else 8)")
	flags.StringVar(&f.version, "spark-version", "", "Spark release, such as 3.5 or 3.5.5 (default "+sparkconf.Newest.String()+")")
	flags.StringArrayVar(&f.conf, "conf", nil, "Spark conf as `KEY=VALUE`; repeatable")
	flags.StringVar(&f.propertiesFile, "properties-file", "", "read Spark conf from a spark-defaults.conf `FILE`; --conf wins")
}

func (f *sparkFlags) settings() (*sparkconf.Settings, error) {
	if f.flags.Changed("cores") && f.cores < 1 {
		return nil, usageErrorf("--cores must be 1 or more")
	}
	conf := map[string]string{}
	if f.propertiesFile != "" {
		var err error
		if conf, err = sparkconf.ReadProperties(f.propertiesFile); err != nil {
			return nil, usageErrorf("--properties-file: %w", err)
		}
	}
	if err := parsePairs(conf, "--conf", f.conf); err != nil {
		return nil, err
	}
	settings, err := sparkconf.Resolve(sparkconf.Input{Engine: f.engine, Version: f.version, Cores: f.cores, Conf: conf})
	if err != nil {
		return nil, usageErrorf("%w", err)
	}
	return settings, nil
}

// parsePairs adds KEY=VALUE words to a map. The error leaves the word out, as it may be a secret.
func parsePairs(into map[string]string, flag string, words []string) error {
	for i, word := range words {
		key, value, ok := strings.Cut(word, "=")
		if key = strings.TrimSpace(key); !ok || key == "" {
			return usageErrorf("%s number %d is not of the form KEY=VALUE", flag, i+1)
		}
		into[key] = value
	}
	return nil
}
