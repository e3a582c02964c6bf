//go:build all

package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

func phpSays(t *testing.T, args ...string) string {
	t.Helper()
	return start(t, "php", slices.Concat(offline, args)...).exits(0).stdout.String()
}

// changesNothing crawls with the cookies, by default and with --audit. State prints what must stay, the session included.
func changesNothing(t *testing.T, server *testsite.Server, cookies, private string, state func() string) {
	file, before := filepath.Join(t.TempDir(), "cookies.txt"), state()
	must(t, os.WriteFile(file, []byte(cookies), 0o600))
	for _, option := range []string{"--no-report", "--audit"} {
		dir, since := t.TempDir(), server.Requests()
		r := crawl(t, dir, option, "--cookies", file, server.URL).exits(0).says("--follow-actions")
		t.Logf("%s: %d requests\n%s", option, server.Requests()-since, &r.stdout)
		if !strings.Contains(read(t, dir, "urls.txt"), private) {
			t.Errorf("%s is not found, so the crawl was not signed in", private)
		}
		if after := state(); after != before {
			t.Fatalf("%s changed\n%s\nto\n%s", option, before, after)
		}
	}
}

const wordPressSignIn = `
require __DIR__ . '/config.php';
wp_insert_post(['post_title' => 'Secret', 'post_status' => 'private', 'post_author' => 1, 'post_content' => 'For members.']);
wp_create_user('reader', 'only-for-this-test', 'reader@example.test');
$end = time() + 3600; $token = WP_Session_Tokens::get_instance(1)->create($end);
foreach ([AUTH_COOKIE => 'auth', LOGGED_IN_COOKIE => 'logged_in'] as $name => $scheme) {
	printf("127.0.0.1\tFALSE\t/\tFALSE\t0\t%s\t%s\n", $name, urlencode(wp_generate_auth_cookie(1, $end, $scheme, $token)));
}
`

// WordPress makes an empty draft and its theme's styles for whoever opens the dashboard.
const wordPressState = `
require __DIR__ . '/config.php';
$posts = "FROM wp_posts WHERE post_status <> 'auto-draft' AND post_type <> 'wp_global_styles'";
foreach (["ID, post_type, post_status, post_title, md5(post_content), post_modified $posts", "* FROM wp_comments", "* FROM wp_users",
	"* FROM wp_usermeta WHERE meta_key = 'wp_capabilities'", "* FROM wp_term_relationships WHERE object_id IN (SELECT ID $posts)",
	"* FROM wp_options WHERE option_name IN ('active_plugins', 'stylesheet')"] as $query) {
	foreach ($wpdb->get_results("SELECT $query", ARRAY_N) as $row) echo implode('|', $row), "\n";
}
echo 'the session: ', array_key_first(get_user_meta(1, 'session_tokens', true));
`

func TestWordPressAsItsAdministrator(t *testing.T) {
	home := wordPressHome(t)
	start(t, "cp", "-rL", "/usr/share/wordpress/.", home).exits(0)
	writeScript(t, home, "config.php", strings.Replace(wordPressConfig, "define('ABSPATH', '/usr/share/wordpress/');", "defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');", 1))
	writeScript(t, home, "wp-config.php", "require __DIR__ . '/config.php';")
	server := servePHP(t, writeScript(t, home, "router.php", "return false;"))
	runPHP(t, writeScript(t, home, "install.php", wordPressInstall), server.URL, strconv.Itoa(3))
	cookies := phpSays(t, writeScript(t, home, "sign-in.php", wordPressSignIn))
	state := writeScript(t, home, "state.php", wordPressState)
	changesNothing(t, server, cookies, "/wp-admin/users.php", func() string { return phpSays(t, state) })
}

func TestManualsBehindAPassword(t *testing.T) {
	testbin.Need(t, "nginx")
	for _, root := range []string{"/usr/share/doc/python3.11/html", "/usr/share/doc/postgresql-doc-15/html", "/usr/share/doc/sqlite3"} {
		if !exists(root, "index.html") {
			testbin.Lack(t, "%s", root)
		}
		nginx, err := testsite.StartNginx(t.TempDir(), root, "")
		must(t, err)
		defer nginx.Close()
		address, err := url.Parse(nginx.URL)
		must(t, err)
		open := httputil.NewSingleHostReverseProxy(address)
		closed := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password != "pw" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			open.ServeHTTP(w, r)
		}))
		want := strings.ReplaceAll(read(t, crawled(t, "--no-report", nginx.URL), "urls.txt"), nginx.URL, closed.URL)
		got := read(t, crawled(t, "--no-report", strings.Replace(closed.URL, "//", "//ann:pw@", 1)), "urls.txt")
		if t.Logf("%s: %d pages", root, strings.Count(got, "\n")); got != want {
			t.Errorf("%s has %d pages without the password", root, strings.Count(want, "\n"))
		}
	}
}

func TestMediaWikiAsItsAdministrator(t *testing.T) {
	wiki, home := serveMediaWiki(t, 3)
	jar, err := cookiejar.New(nil)
	must(t, err)
	api := func(form url.Values) (answer struct {
		Query struct {
			Tokens   map[string]string
			UserInfo struct{ Name string }
		}
	}) {
		form.Set("format", "json")
		resp, err := (&http.Client{Jar: jar}).PostForm(wiki.URL+"/api.php", form)
		must(t, err)
		defer resp.Body.Close()
		must(t, json.NewDecoder(resp.Body).Decode(&answer))
		return answer
	}
	token := func(kind string) string {
		return api(url.Values{"action": {"query"}, "meta": {"tokens"}, "type": {kind}}).Query.Tokens[kind+"token"]
	}
	api(url.Values{"action": {"clientlogin"}, "username": {"Gardener"}, "password": {"only-for-this-test"}, "loginreturnurl": {wiki.URL}, "logintoken": {token("login")}})
	api(url.Values{"action": {"edit"}, "title": {"Article 1"}, "appendtext": {" More."}, "watchlist": {"watch"}, "token": {token("csrf")}})
	address, err := url.Parse(wiki.URL)
	must(t, err)
	var cookies string
	for _, c := range jar.Cookies(address) {
		cookies += fmt.Sprintf("127.0.0.1\tFALSE\t/\tFALSE\t0\t%s\t%s\n", c.Name, c.Value)
	}
	changesNothing(t, wiki, cookies, "Special:Preferences", func() string {
		rows := start(t, "sqlite3", "-cmd", ".timeout 30000", filepath.Join(home, "my_wiki.sqlite"), `SELECT page_title, page_latest FROM page; SELECT count(*) FROM revision;
			SELECT count(*) FROM logging; SELECT user_name FROM user; SELECT * FROM user_groups; SELECT wl_user, wl_namespace, wl_title FROM watchlist`).exits(0)
		return rows.stdout.String() + api(url.Values{"action": {"query"}, "meta": {"userinfo"}}).Query.UserInfo.Name
	})
}
