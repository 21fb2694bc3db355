package connection

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"terraform-provider-metastore/internal/config/settingfile"
)

// Auth holds a password for SASL PLAIN, or a JWT for HTTP.
type Auth struct {
	Password, Token string
	// TokenFile is read for each request, so that a token may be replaced during a long run.
	TokenFile string
}

var bearerToken = regexp.MustCompile(`^[\w.~+/=-]*$`)

func (a Auth) token() (string, error) {
	token := a.Token
	if a.TokenFile != "" {
		var err error
		if token, err = settingfile.ReadText(a.TokenFile); err != nil {
			return "", fmt.Errorf("cannot read the token: %w", err)
		} else if strings.TrimSpace(token) == "" {
			return "", fmt.Errorf("the token file %s is empty", a.TokenFile)
		}
	}
	if token = strings.TrimPrefix(strings.TrimSpace(token), "Bearer "); !bearerToken.MatchString(token) {
		return "", errors.New("the token has spaces, line breaks or other characters that a JWT cannot hold")
	}
	return token, nil
}

// subject returns the user that the token claims, unverified, or nothing.
func (a Auth) subject() string {
	token, _ := a.token()
	_, rest, _ := strings.Cut(token, ".")
	payload, _, _ := strings.Cut(rest, ".")
	var claims struct{ Sub string }
	_ = json.NewDecoder(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(payload))).Decode(&claims)
	return claims.Sub
}

func (s Settings) header() (http.Header, error) {
	token, err := s.Auth.token()
	if err != nil {
		return nil, err
	}
	if token != "" {
		return http.Header{"Authorization": {"Bearer " + token}}, nil
	}
	return http.Header{"X-Actor-Username": {s.User}}, nil
}

// DescribeLogin says, without secrets, how resolved settings identify the user.
func (s Settings) DescribeLogin() string {
	switch {
	case s.UsesKerberos():
		principal, _ := s.Login.Principal()
		return fmt.Sprintf("%s, with Kerberos, to %s", principal, s.Kerberos.ServicePrincipal)
	case s.Auth.Password != "":
		return s.User + ", with a password"
	case s.Auth != Auth{}:
		return cmp.Or(s.Auth.subject(), "unnamed") + ", with a token"
	default:
		return s.User + ", which the server takes on trust"
	}
}
