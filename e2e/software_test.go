//go:build all

package e2e_test

import (
	"fmt"
	"net"
	"net/http/cgi"
	"net/http/httputil"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

const articles = 30

// offline takes from PHP every way to make a request of its own.
var offline = []string{"-d", "allow_url_fopen=0", "-d", "disable_functions=fsockopen,pfsockopen,stream_socket_client,curl_exec,curl_multi_exec,mail,gethostbyname"}

func runPHP(t *testing.T, args ...string) {
	t.Helper()
	start(t, "php", slices.Concat(offline, args)...).exits(0)
}

// awaitListener waits until a server that the test started accepts connections.
func awaitListener(t *testing.T, server *run, network, address string) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); server.running() && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial(network, address); err == nil {
			must(t, conn.Close())
			return
		}
	}
	t.Fatalf("%v does not listen", server.Args)
}

// servePHP answers every request with a script, behind a server that logs them.
func servePHP(t *testing.T, script string) *testsite.Server {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := free.Addr().String()
	must(t, free.Close())
	awaitListener(t, start(t, "php", slices.Concat(offline, []string{"-q", "-d", "opcache.enable_cli=1", "-S", address, "-t", filepath.Dir(script), script})...), "tcp", address)
	return testsite.Serve(t, httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address}))
}

func writeScript(t *testing.T, dir, name, code string) string {
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte("<?php\n"+code), 0o666))
	return path
}

// listsOnlyPages checks that the sitemap has every article, and nothing that is no page to read.
func listsOnlyPages(t *testing.T, dir, article string) {
	t.Helper()
	got, unwanted := sitemapTargets(t, dir), regexp.MustCompile(`(?i)action=|feed|wp-json|rest_route|xmlrpc|api\.php|oldid=|diff=|printable=|login`)
	for n := range articles {
		if target := fmt.Sprintf(article, n); !slices.Contains(got, target) {
			t.Errorf("the sitemap lacks %s", target)
		}
	}
	for _, target := range got {
		if unwanted.MatchString(target) {
			t.Errorf("the sitemap lists %s", target)
		}
	}
	t.Logf("the sitemap lists %q", got)
}

const wordPressConfig = `
define('ABSPATH', '/usr/share/wordpress/');
define('DB_NAME', 'blog'); define('DB_USER', 'root'); define('DB_PASSWORD', ''); define('DB_HOST', 'localhost:' . __DIR__ . '/db.sock');
define('DISABLE_WP_CRON', true); define('AUTOMATIC_UPDATER_DISABLED', true); define('WP_HTTP_BLOCK_EXTERNAL', true);
$table_prefix = 'wp_';
require ABSPATH . 'wp-includes/plugin.php';
add_filter('pre_http_request', fn() => new WP_Error('offline', 'offline'));
add_filter('pre_wp_mail', fn() => true);
require ABSPATH . 'wp-settings.php';
`

const wordPressInstall = `
(new mysqli('localhost', 'root', '', '', 0, __DIR__ . '/db.sock'))->query('CREATE DATABASE blog');
define('WP_INSTALLING', true); define('WP_SITEURL', $argv[1]);
require __DIR__ . '/config.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('Garden notes', 'gardener', 'gardener@example.test', true);
$wp_rewrite->set_permalink_structure('/%postname%/');
for ($n = 0; $n < $argv[2]; $n++) {
	wp_insert_post(['post_title' => "Article $n", 'post_status' => 'publish', 'post_author' => 1, 'ping_status' => 'closed',
		'post_content' => 'How to grow ' . str_repeat(chr(97 + $n % 26), 3 + intdiv($n, 26)) . '.']);
}
delete_option('rewrite_rules');
`

// wordPressHome returns a directory in which a database listens.
func wordPressHome(t *testing.T) string {
	testbin.Need(t, "php", "mariadbd", "mariadb-install-db")
	if !exists("/usr/share/wordpress/wp-content/themes/twentytwentythree") {
		testbin.Lack(t, "Debian's wordpress and wordpress-theme-twentytwentythree")
	}
	home := t.TempDir()
	me, err := user.Current()
	must(t, err)
	database := []string{"--no-defaults", "--datadir=" + home + "/db", "--user=" + me.Username, "--innodb-log-file-size=4M"}
	start(t, "mariadb-install-db", append(database, "--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve")...).exits(0)
	awaitListener(t, start(t, "mariadbd", append(database, "--skip-networking", "--socket="+home+"/db.sock")...), "unix", home+"/db.sock")
	return home
}

func TestWordPress(t *testing.T) {
	home := wordPressHome(t)
	writeScript(t, home, "config.php", wordPressConfig)
	server := servePHP(t, writeScript(t, home, "index.php", `$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php'; unset($_SERVER['PATH_INFO']);
		define('WP_USE_THEMES', true); require __DIR__ . '/config.php'; wp(); require ABSPATH . WPINC . '/template-loader.php';`))
	runPHP(t, writeScript(t, home, "install.php", wordPressInstall), server.URL, strconv.Itoa(articles))

	listsOnlyPages(t, crawled(t, server.URL), "/article-%d/")
	for target := range server.Counts() {
		if strings.Contains(target, "wp-json") {
			t.Errorf("%s was requested", target)
		}
	}
	if t.Logf("%d requests", server.Requests()); server.Requests() > 115 {
		t.Errorf("want at most 115 requests, got %v", server.Counts())
	}
}

// serveMediaWiki installs a wiki with so many articles, and returns its server and its directory.
func serveMediaWiki(t *testing.T, count int) (*testsite.Server, string) {
	const root = "/usr/share/mediawiki"
	if testbin.Need(t, "php"); !exists(root, "index.php") {
		testbin.Lack(t, "Debian's mediawiki")
	}
	home := t.TempDir()
	settings := filepath.Join(home, "LocalSettings.php")
	wiki := servePHP(t, writeScript(t, home, "index.php", `define('MW_CONFIG_FILE', __DIR__ . '/LocalSettings.php'); chdir('`+root+`');
		$script = explode('/', parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH))[1] ?: 'index.php';
		if (in_array($script, ['index.php', 'api.php', 'opensearch_desc.php'])) { require "`+root+`/$script"; } else { http_response_code(404); }`))
	runPHP(t, root+"/maintenance/install.php", "--dbtype=sqlite", "--dbpath="+home, "--confpath="+home, "--server="+wiki.URL, "--scriptpath=",
		"--pass=only-for-this-test", "Garden", "Gardener")
	must(t, os.WriteFile(settings, []byte(read(t, settings)+`
		$wgPingback = $wgEnableEmail = $wgUseInstantCommons = false; $wgJobRunRate = 0;
		$wgArticlePath = '/index.php/$1'; $wgCacheDirectory = __DIR__ . '/cache';`), 0o666))
	pages := map[string]string{"Main_Page": "Start with [[Article 0]]."}
	for n := range count {
		pages[fmt.Sprint("Article_", n)] = fmt.Sprintf("== Sowing ==\nHow to grow %s. See [[Article %d]] and [[Article %d]].", strings.Repeat("na", n), (n+1)%articles, n*7%articles)
	}
	args := []string{root + "/maintenance/importTextFiles.php", "--conf=" + settings, "--overwrite"}
	for title, text := range pages {
		args = append(args, filepath.Join(home, title+".txt"))
		must(t, os.WriteFile(args[len(args)-1], []byte(text), 0o666))
	}
	runPHP(t, args...)
	return wiki, home
}

func TestMediaWiki(t *testing.T) {
	wiki, _ := serveMediaWiki(t, articles)
	dir := crawled(t, wiki.URL)
	listsOnlyPages(t, dir, "/index.php/Article_%d")
	t.Logf("%d requests; %s", wiki.Requests(), read(t, dir, "done"))
}

func TestDokuWiki(t *testing.T) {
	const root = "/usr/share/dokuwiki"
	if testbin.Need(t, "php"); !exists(root, "doku.php") {
		testbin.Lack(t, "Debian's dokuwiki")
	}
	home := t.TempDir()
	files := map[string]string{
		"local.php":            "<?php $conf['savedir'] = __DIR__ . '/data'; $conf['indexdelay'] = $conf['updatecheck'] = $conf['dnslookups'] = 0;",
		"data/pages/start.txt": "Start with [[article_0]].",
	}
	for n := range articles {
		files[fmt.Sprintf("data/pages/article_%d.txt", n)] = fmt.Sprintf("How to grow %s. See [[article_%d]].", strings.Repeat("na", n), (n+1)%articles)
	}
	for _, folder := range strings.Fields("attic cache index locks log media media_attic media_meta meta tmp") {
		files["data/"+folder+"/.keep"] = ""
	}
	putFiles(t, home, files)
	wiki := servePHP(t, writeScript(t, home, "index.php", `define('DOKU_CONF', __DIR__ . '/'); chdir('`+root+`');
		$_SERVER['SCRIPT_NAME'] = '/doku.php'; unset($_SERVER['PATH_INFO']);
		if (in_array(parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH), ['/', '/doku.php'])) { require 'doku.php'; } else { http_response_code(404); }`))
	listsOnlyPages(t, crawled(t, wiki.URL), "/doku.php?id=article_%d")
	t.Logf("%d requests", wiki.Requests())
}

func TestCgit(t *testing.T) {
	const program, folders, commits = "/usr/lib/cgit/cgit.cgi", 21, 60 // each folder has as many files
	if testbin.Need(t, "git"); !exists(program) {
		testbin.Lack(t, "Debian's cgit")
	}
	home := t.TempDir()
	file := func(n int) string { return fmt.Sprintf("part-%c/file-%c.c", 'a'+n/folders, 'a'+n%folders) }
	git := func(args ...string) {
		start(t, "git", append([]string{"-C", home + "/repo", "-c", "user.name=Test", "-c", "user.email=test@example.test"}, args...)...).exits(0)
	}
	for commit := range commits {
		files := map[string]string{}
		for n := range folders * folders {
			if commit == 0 || n == 7*commit {
				files["repo/"+file(n)] = seaText(fmt.Sprint(n, commit)) + "\n"
			}
		}
		if putFiles(t, home, files); commit == 0 {
			git("init", "-q")
		}
		git("add", ".")
		git("commit", "-qm", seaText(fmt.Sprint(commit))[3:40])
	}
	putFiles(t, home, map[string]string{"cgitrc": "virtual-root=/\nrobots=\nrepo.url=repo\nrepo.path=" + home + "/repo/.git\n"})
	server := testsite.Serve(t, &cgi.Handler{Path: program, Env: []string{"CGIT_CONFIG=" + home + "/cgitrc"}})
	dir := crawled(t, "--no-report", "--follow-nofollow", server.URL)
	got := countWith(sitemapTargets(t, dir), `^/repo/tree/[^?]*\.c$`)
	if t.Logf("%d files in %d requests", got, server.Requests()); got != folders*folders || server.Requests() >= 6000 {
		t.Errorf("want %d files in under 6,000 requests", folders*folders)
	}
}
