package action

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A meaning says where a word is a sign of an action.
type meaning int

const (
	// command: only where a URL gives it as one, as in ?action=watch and /orders/3/cancel. Elsewhere it names a page.
	command meaning = iota + 1
	// change: as a whole segment or parameter.
	change
	// signOut: the same, and also in the name of an HTML file.
	signOut
)

// table has the words, with commas between them. Case, accents, spaces and hyphens do not count.
var table = []struct {
	meaning meaning
	words   string
}{
	{signOut, `log out, log off, sign out, sign off, user logout, customer logout, do logout, end session`},
	{signOut, `abmelden, ausloggen, déconnexion, déconnecter, se déconnecter, me déconnecter, cerrar sesión, desconectar, salir,
		esci, disconnetti, sair, terminar sessão, encerrar sessão, uitloggen, afmelden, wyloguj, wyloguj się, odhlásit, odhlásit se,
		logga ut, log ud, logg ut, kirjaudu ulos, kijelentkezés, deconectare, çıkış yap, αποσύνδεση, выйти, выход, вийти`},

	{change, `delete, del, destroy, remove, remove item, erase, purge, trash, untrash, move to trash, delete permanently, deactivate, revoke`},
	{change, `löschen, loeschen, entfernen, papierkorb, supprimer, effacer, corbeille, eliminar, borrar, quitar, papelera, elimina, cancella,
		rimuovi, cestina, excluir, apagar, remover, verwijder, verwijderen, usuń, smazat, odstranit, radera, ta bort, slet, slett, fjern, poista,
		törlés, șterge, διαγραφή, удалить, видалити`},

	{change, `unsubscribe, unfollow, unwatch, unlike, upvote, downvote, unapprove, unpublish, mark read, mark as read, mark all read, post new`},
	{change, `abbestellen, austragen, désabonner, se désabonner, désinscrire, se désinscrire, désinscription, darse de baja, cancelar suscripción,
		disiscriviti, annulla iscrizione, cancelar inscrição, uitschrijven, wypisz się, avregistrera, afmeld, отписаться`},

	{change, `add to cart, add to basket, add to bag, add to wishlist, add to compare, add cart, cart add, basket add, wishlist add,
		remove from cart, empty cart, clear cart, cart clear, cart empty, cart change, buy now`},
	{change, `in den Warenkorb, ajouter au panier, ajout panier, añadir al carrito, agregar al carrito, añadir a la cesta, aggiungi al carrello,
		adicionar ao carrinho, in winkelwagen, in winkelmand, toevoegen aan winkelwagen, dodaj do koszyka, do koszyka, do košíku, přidat do košíku,
		lägg i varukorgen, læg i kurv, lisää ostoskoriin, в корзину, добавить в корзину`},

	{command, `add, accept, activate, approve, archive, ban, block, cancel, clear, close, confirm, decline, disable, dismiss, duplicate, enable,
		flag, follow, hide, like, lock, mark patrolled, publish, reject, reset, restore, revert, rollback, spam, subscribe, toggle, unblock, unlock,
		vote, watch, stornieren, annuler, cancelar, annulla, annuleren, anuluj`},
}

var meanings = func() map[string]meaning {
	all := map[string]meaning{}
	for _, row := range table {
		for word := range strings.SplitSeq(row.words, ",") {
			all[fold(word)] = row.meaning
		}
	}
	return all
}()

// longestWord is in bytes, as it may be written.
const longestWord = 60

func meaningOf(text string) meaning {
	if len(text) > longestWord {
		return 0
	}
	return meanings[fold(text)]
}

// fold keeps the letters and digits, in lower case and without accents.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFD.String(text))
}
