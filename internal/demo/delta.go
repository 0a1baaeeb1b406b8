package demo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"
)

const paymentsSchema = `{"type":"struct","fields":[` +
	`{"name":"id","type":"long","nullable":true,"metadata":{}},` +
	`{"name":"customer","type":"string","nullable":true,"metadata":{}},` +
	`{"name":"product","type":"string","nullable":true,"metadata":{}},` +
	`{"name":"amount","type":"double","nullable":true,"metadata":{}},` +
	`{"name":"dt","type":"date","nullable":true,"metadata":{}}]}`

type fields = map[string]any

// deltaCommit is one file of a Delta log.
type deltaCommit struct {
	bytes.Buffer
	time time.Time
}

func (c *deltaCommit) action(name string, value fields) {
	// Plain maps always encode.
	_ = json.NewEncoder(c).Encode(fields{name: value})
}

// payments is a Delta table. A month ago its first days were compacted and never vacuumed, and the
// days since are still in small files.
func (l *lake) payments() {
	const compactedDays, laterDays, filesPerDay = 4, 5, 400
	var commits []*deltaCommit
	begin := func(t time.Time) *deltaCommit {
		commits = append(commits, &deltaCommit{time: t})
		return commits[len(commits)-1]
	}
	start := l.end.Add(-36 * day)
	rewrite := &deltaCommit{time: start.Add((compactedDays + 1) * day)}
	for d := range compactedDays + laterDays {
		date := start.Add(time.Duration(d) * day)
		if d == compactedDays {
			commits = append(commits, rewrite)
		}
		commit := begin(date.Add(day + time.Hour))
		if d == 0 {
			l.createPayments(commit)
		}
		for task := range filesPerDay {
			file := l.addPayments(commit, date, task, l.between(700*kib, 1500*kib))
			if d < compactedDays {
				rewrite.action("remove", fields{"path": file["path"], "size": file["size"], "partitionValues": file["partitionValues"],
					"deletionTimestamp": rewrite.time.UnixMilli(), "dataChange": true, "extendedFileMetadata": true})
			}
		}
		for task := 0; d < compactedDays && task < 4; task++ {
			l.addPayments(rewrite, date, task, l.between(104*mib, 112*mib))
		}
	}
	for version, commit := range commits {
		l.addContent(fmt.Sprintf("payments/_delta_log/%020d.json", version), commit.Bytes(), commit.time)
	}
}

func (l *lake) createPayments(commit *deltaCommit) {
	commit.action("protocol", fields{"minReaderVersion": 1, "minWriterVersion": 2})
	commit.action("metaData", fields{
		"id": l.uuid(), "format": fields{"provider": "parquet", "options": fields{}}, "schemaString": paymentsSchema,
		"partitionColumns": []string{"dt"}, "configuration": fields{}, "createdTime": commit.time.UnixMilli(),
	})
}

// addPayments writes a file and its add action, which it returns.
func (l *lake) addPayments(commit *deltaCommit, date time.Time, task int, size int64) fields {
	dt := date.Format(time.DateOnly)
	path := "dt=" + dt + "/" + partName(task, l.uuid())
	l.addParquet("payments/"+path, size, commit.time)
	add := fields{"path": path, "size": size, "partitionValues": fields{"dt": dt}, "modificationTime": commit.time.UnixMilli(), "dataChange": true}
	commit.action("add", add)
	return add
}
