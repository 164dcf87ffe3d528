package access

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

const (
	shortestPassword = 12
	longestPassword  = 200

	// A hash records its costs, so that these can rise without ending old passwords.
	hashMemory = 19 * 1024 // KiB
	hashPasses = 2
	hashPrefix = "$argon2id$v=19$m=%d,t=%d,p=1$"
)

// hashing bounds the processor and memory that a flood of sign-ins can take from orders.
var hashing = semaphore.NewWeighted(1)

func derive(ctx context.Context, password string, salt []byte, memory, passes uint32) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if hashing.Acquire(ctx, 1) != nil {
		return "", fault.New(fault.KindLimited, "rate_limited", "too many sign-ins are under way; try again in a moment")
	}
	defer hashing.Release(1)
	key := argon2.IDKey([]byte(password), salt, passes, memory, 1, 32)
	return fmt.Sprintf(hashPrefix+"%s$%s", memory, passes, base64.RawStdEncoding.EncodeToString(salt), base64.RawStdEncoding.EncodeToString(key)), nil
}

// hashPassword checks a new password and returns its hash, in the PHC string format.
func hashPassword(ctx context.Context, password string) (string, error) {
	if length := utf8.RuneCountInString(password); length < shortestPassword || length > longestPassword {
		return "", fault.Invalid("password", "must be %d to %d characters", shortestPassword, longestPassword)
	}
	return derive(ctx, password, []byte(rand.Text()), hashMemory, hashPasses)
}

// noPassword matches nothing, but takes as long to check as a real hash.
var noPassword = fmt.Sprintf(hashPrefix+"AAAAAAAAAAA$", hashMemory, hashPasses)

func passwordMatches(ctx context.Context, password, hash string) (bool, error) {
	var memory, passes uint32
	var rest string
	_, unreadable := fmt.Sscanf(hash, hashPrefix+"%s", &memory, &passes, &rest)
	encodedSalt, _, _ := strings.Cut(rest, "$")
	salt, err := base64.RawStdEncoding.DecodeString(encodedSalt)
	if err := errors.Join(unreadable, err); err != nil {
		return false, fmt.Errorf("read a password hash: %w", err)
	}
	derived, err := derive(ctx, password, salt, memory, passes)
	return subtle.ConstantTimeCompare([]byte(derived), []byte(hash)) == 1, err
}
