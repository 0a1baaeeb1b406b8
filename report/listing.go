package report

import "time"

// Listing describes the saved listing or inventory that stood in for the store.
type Listing struct {
	Path string `json:"path"`
	// Kind is "lakescan", "aws-ls", "csv", "s3-inventory", "gcs-insights" or "azure-inventory".
	Kind string `json:"kind"`
	// Taken is when the store was listed, if the file says so.
	Taken time.Time `json:"taken,omitzero"`
	// AgeSeconds is how old the listing was when it was used.
	AgeSeconds int64 `json:"age_seconds,omitempty"`
}
