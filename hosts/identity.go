package hosts

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// NodeID comes from a node's key, so that it outlasts the database and can be proven.
func NodeID(key ssh.PublicKey) string {
	sum := sha256.Sum256(key.Marshal())
	return hex.EncodeToString(sum[:8])
}

func isFingerprint(text string) bool {
	digits, tagged := strings.CutPrefix(text, "SHA256:")
	sum, err := base64.RawStdEncoding.DecodeString(digits)
	return tagged && err == nil && len(sum) == sha256.Size
}

// statement is what a node signs. It is longer than the hashes that SSH has the same
// key sign. It names the route, so that a machine which may only read from a node's
// port cannot pass that node's answer off as its own.
func statement(route string, nonce []byte) []byte {
	return append([]byte("Lake Terminal: this key is that of the node which was reached by the route "+route+"\x00"), nonce...)
}

// Prove answers a challenge that came by a route.
func Prove(key ssh.Signer, route string, challenge transport.Challenge) (transport.Proof, error) {
	signature, err := key.Sign(rand.Reader, statement(route, challenge.Nonce))
	if err != nil {
		return transport.Proof{}, err
	}
	return transport.Proof{Key: key.PublicKey().Marshal(), Signature: ssh.Marshal(signature)}, nil
}

// Identify gives the id that the node at the end of a route can prove. With a
// fingerprint, that must be the id of the same key.
func Identify(ctx context.Context, dial transport.Dialer, route, fingerprint string) (string, error) {
	challenge := transport.Challenge{Nonce: []byte(rand.Text())}
	proof, err := transport.OpProve.Call(ctx, dial, challenge)
	if err != nil {
		return "", err
	}
	var signature ssh.Signature
	key, err := ssh.ParsePublicKey(proof.Key)
	if err != nil || ssh.Unmarshal(proof.Signature, &signature) != nil || key.Verify(statement(route, challenge.Nonce), &signature) != nil ||
		fingerprint != "" && ssh.FingerprintSHA256(key) != fingerprint {
		return "", Faultf(api.FaultIdentity, "it claims a node id that it cannot prove. Check what answers there")
	}
	return NodeID(key), nil
}
