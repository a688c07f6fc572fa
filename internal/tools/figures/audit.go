package figures

import "github.com/hindcast/hindcast/lab"

// Audit is an audit whose JSON has only numbers, as scripts expect of a report.
type Audit struct {
	lab.Audit
	// Faults counts the findings.
	Faults int `json:"faults"`
	// These hide the audit's two lists.
	NoCorrected *struct{} `json:"corrected,omitempty"`
	NoFindings  *struct{} `json:"findings,omitempty"`
}

// AuditDetail is those two lists.
type AuditDetail struct {
	Corrected []lab.Corrected `json:"corrected"`
	Findings  []lab.Finding   `json:"findings"`
}

// String is empty, as the audit's own text has both.
func (AuditDetail) String() string { return "" }
