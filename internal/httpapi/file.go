package httpapi

import (
	"bytes"
	"crypto/sha256"
	"net/http"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/tabular"
)

const longestUpload = 10 * time.Minute

var errFileTooLarge = fault.New(fault.KindTooLarge, "file_too_large", "the file is larger than the limit of %d MiB; split it", tabular.MaxFileBytes>>20)

// takeFile reads a body that is a file into the call, and returns its digest to stand for it.
func takeFile(c *call, w http.ResponseWriter, request *http.Request) ([]byte, error) {
	if strings.HasPrefix(request.Header.Get("Content-Type"), "multipart/") {
		return nil, fault.Invalid("body", "must be the file itself, not a form: with curl, use --data-binary @FILE")
	}
	// Only a caller who may upload has come this far. If the deadlines cannot be moved, the usual ones hold.
	control, deadline := http.NewResponseController(w), time.Now().Add(longestUpload)
	_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline)

	file, err := readUpTo(w, request, tabular.MaxFileBytes, errFileTooLarge)
	c.file = bytes.NewReader(file)
	digest := sha256.Sum256(file)
	return digest[:], err
}
