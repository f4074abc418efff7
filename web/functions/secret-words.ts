// What pages call the fields for passwords, one-time codes and cards, in each language that the widget speaks.
// All languages apply on every page, since a field's name is often in another one than its label.

import { plain } from "./matching";

/** `anywhere` also counts inside a longer word. `alone` counts only as a whole word, since harmless ones contain it. */
const WORDS = {
  en: {
    anywhere:
      "pass ?(word|code|phrase|wd)|card ?(num|holder|code|exp|verif)|(credit|debit) ?card|name on card|" +
      "(security|verification|authentication|one ?time|sms) ?code",
    alone: "pass|pwd|pin|otp|totp|cc|ccnum\\p{L}*|cvv|cvc|csc|iban|expiry|expiration date|card ?no",
  },
  de: {
    anywhere:
      "passwort|kennwort|geheim(zahl|nummer)|karten ?(nummer|nr|inhaber)|(kredit|debit|bank)karte|" +
      "prue?f(nummer|ziffer|zahl)|(sicherheits|bestae?tigungs|verifizierungs|einmal) ?code|ablaufdatum",
    alone: "tan|gue?ltig bis",
  },
  es: {
    anywhere:
      "contraseña|(número|núm|nº|titular) (de )?(la )?tarjeta|tarjeta de (crédito|débito)|" +
      "(código|clave) de (seguridad|verificación|confirmación|acceso|un solo uso)|caducidad|fecha de vencimiento",
    alone: "(?<!palabras? )clave|nip",
  },
  fr: {
    anywhere:
      "mot ?de ?passe|(numéro|n°|titulaire) (de )?(la )?carte|carte (bancaire|bleue|de crédit)|cryptogramme|" +
      "code (de sécurité|de vérification|de confirmation|secret|confidentiel|à usage unique)|date d.expiration",
    alone: "mdp",
  },
  pt: {
    anywhere:
      "palavra ?passe|(número|nº|titular|nome) (impresso )?([dn][oe] )?cartão|cartão de (crédito|débito)|" +
      "código de (segurança|verificação|confirmação|acesso|uso único)",
    alone: "senha|validade",
  },
  ru: {
    anywhere:
      "парол[ьяеию]|(номер|владел\\p{L}+|держател\\p{L}+) карты|(банковск|кредитн|дебетов)\\p{L}+ карт|срок действия|" +
      "код (безопасности|подтверждения|из (смс|sms))|(проверочный|одноразовый|секретный|смс|sms) код",
    alone: "пин|пинкод",
  },
  ja: {
    anywhere:
      "パスワード|パスコード|暗証番号|ワンタイム|カード ?(番号|名義)|クレジットカード|(セキュリティー?|認証|確認) ?コード|" +
      "認証番号|有効期限",
  },
  ar: {
    anywhere:
      "كلمة (ال)?(مرور|سر)|(رقم|حامل) (ال)?بطاقة|بطاقة (ال)?ائتمان|(رمز|كود) (ال)?(أمان|تحقق|تأكيد|حماية|مرور)|" +
      "(رقم|رمز) (ال)?سري|تاريخ (ال)?انتهاء",
  },
};

/** Japanese puts no space around a Latin word, so only letters of scripts that have case can continue one. */
const wholeWord = (words: string) => `(?<!\\p{Cased})(${words})(?!\\p{Cased})`;

const SECRET = new RegExp(
  Object.values<{ anywhere: string; alone?: string }>(WORDS)
    .flatMap(({ anywhere, alone }) => (alone ? [anywhere, wholeWord(alone)] : anywhere))
    .map(plain)
    .join("|"),
  "iu",
);

/** Takes a label, or a name such as `cardNumber` or `new_password2`. */
export function namesSecret(text: string) {
  return SECRET.test(
    plain(text)
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .replace(/[\s\d_.-]+/g, " "),
  );
}
