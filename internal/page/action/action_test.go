package action

import (
	"strings"
	"testing"

	"pipecrawl/internal/base/weburl"
)

func canonical(t *testing.T, target string) string {
	url, err := weburl.Parse("https://site.test" + target)
	if err != nil {
		t.Fatal(err)
	}
	return url
}

func TestInURL(t *testing.T) {
	for want, targets := range map[bool]string{
		true: `/logout /Logout/ /users/sign_out /account/log-off.aspx /logout.html /logout;jsessionid=1 /post/3/Delete /3/destroy /cart/remove/3
			/post.php?post=3&action=trash /?add-to-cart=3 /cart/add?id=3 /?logout /?p=3&_wpnonce=0a1b2c3d4e /x?csrf_token=abc /x?sesskey=abc
			/index.php?title=Special:UserLogout /wiki/Special:UserLogout /index.php?title=A&action=watch /?route=account/logout /?r=site%2Flogout
			/?task=user.logout /?q=user/logout /delete_post.php?id=3 /deleteUser?id=3 /delete.html?id=3 /orders/3/cancel /?remove_item=ab /?delete_id=4
			/beitrag/3/löschen /déconnexion /cerrar-sesion /panier/supprimer/3 /выйти /newsletter/unsubscribe?u=3 /?0123456789abcdef0123456789abcdef=1`,
		false: `/ /help/how-to-delete-a-file /lang_delete.html /sql-delete.html /api/delete.html /syntax/delete-stmt.html /img/delete.png /search?q=delete
			/?s=logout /watch?v=abc /watch/123 /archive/2020 /2020/archive /block/12345 /subscribe /index.php?title=A&action=history /blog/delete-facebook
			/questions/123/delete-file /?announce=1 /list?pageToken=abcdefgh /share?access_token=abcdefgh /trash-talk /model/3 /cart /deleted`,
	} {
		for target := range strings.FieldsSeq(targets) {
			if InURL(canonical(t, target)) != want {
				t.Errorf("%s is an action: %t, want %t", target, !want, want)
			}
		}
	}
}

func TestInText(t *testing.T) {
	for _, c := range []struct {
		text, target string
		want         bool
	}{
		{"Delete", "/p/3/x", true}, {"✕ Löschen", "/x?i=a", true}, {"Add to cart", "/b?sku=tea", true}, {"Se déconnecter", "/s?end", true},
		{"DELETE", "/lang_delete.html", false}, {"How to delete", "/p/3", false}, {"Watch", "/video/3", false}, {"", "/p/3", false},
	} {
		if InText(c.text, canonical(t, c.target)) != c.want {
			t.Errorf("%q to %s is an action: %t", c.text, c.target, !c.want)
		}
	}
}
