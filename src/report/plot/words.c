/* The text of pictures: numbers as a book sets them, widths, and escaping. */
#include "report/plot/svg.h"

#include "core/fail.h"
#include "core/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum {
    REPLACEMENT = 0xFFFD
};

static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};

kb_caption kb_say(const char *format, ...)
{
    char whole[2 * KB_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    kb_vformat(whole, sizeof whole, format, arguments);
    va_end(arguments);
    kb_caption caption;
    kb_set_message(caption.text, "%s", whole);
    return caption;
}

static void append(kb_caption *caption, const char *bytes, size_t count)
{
    size_t length = strlen(caption->text);
    if (length + count < sizeof caption->text) {
        memcpy(caption->text + length, bytes, count);
        caption->text[length + count] = '\0';
    }
}

static void append_text(kb_caption *caption, const char *text)
{
    append(caption, text, strlen(text));
}

kb_caption kb_power_of_ten(int exponent)
{
    kb_caption power = kb_say("10%s", exponent < 0 ? "⁻" : "");
    kb_caption digits = kb_say("%d", abs(exponent));
    for (const char *d = digits.text; *d; d++)
        append_text(&power, raised[*d - '0']);
    return power;
}

kb_caption kb_numeral(double x, int digits)
{
    const char *sign = x < 0 ? "−" : "";
    if (!isfinite(x))
        return kb_say("%s%s", sign, isnan(x) ? "?" : "∞");
    kb_caption plain = kb_say("%.*g", digits, fabs(x));
    char *e = strchr(plain.text, 'e');
    if (!e)
        return kb_say("%s%s", sign, plain.text);
    int exponent = (int)strtol(e + 1, NULL, 10);
    if (exponent > 0 && exponent < 7)
        return kb_say("%s%.0f", sign, fabs(x));
    *e = '\0';
    bool one = strcmp(plain.text, "1") == 0;
    return kb_say("%s%s%s%s", sign, one ? "" : plain.text, one ? "" : "×",
                  kb_power_of_ten(exponent).text);
}

kb_caption kb_typeset(const char *formula)
{
    static const char *const signs[][2] = {{"<=", "≤"}, {">=", "≥"}, {"**", "^"}, {"*", "·"}};
    kb_caption set = {""};
    for (const char *at = formula; *at && at - formula < KB_MESSAGE_SIZE;) {
        size_t k = 0;
        while (k < KB_LENGTH(signs) && strncmp(at, signs[k][0], strlen(signs[k][0])) != 0)
            k++;
        if (k < KB_LENGTH(signs)) {
            append_text(&set, signs[k][1]);
            at += strlen(signs[k][0]);
        } else if (*at == '^' && isdigit((unsigned char)at[1]) &&
                   (!at[2] || !strchr("0123456789.^eE", at[2]))) {
            append_text(&set, raised[at[1] - '0']);
            at += 2;
        } else {
            append(&set, *at == '-' ? "−" : at, *at == '-' ? strlen("−") : 1);
            at++;
        }
    }
    return set;
}

/* The next character. What XML forbids, what is no UTF-8 and what would turn the direction of the
 * line become U+FFFD. */
static utf8proc_int32_t next_character(const char **text)
{
    utf8proc_int32_t c;
    utf8proc_ssize_t size =
        utf8proc_iterate((const utf8proc_uint8_t *)*text, (utf8proc_ssize_t)strnlen(*text, 4), &c);
    *text += size > 0 ? size : 1;
    if (c == '\t' || c == '\n' || c == '\r')
        return ' ';
    bool turns = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    bool bad = size <= 0 || c == 0xFFFE || c == 0xFFFF || turns ||
               utf8proc_category(c) == UTF8PROC_CATEGORY_CC;
    return bad ? REPLACEMENT : c;
}

/* In units of the font's size. */
static double width_of(utf8proc_int32_t c)
{
    if (c < 0x80)
        return strchr(" .,:;'|!Iijl/", c)  ? 0.32
               : strchr("()[]-frt", c)     ? 0.4
               : strchr("mwMW%@", c)       ? 0.97
               : strchr("+=<>^~&#", c)     ? 0.84
               : c >= 'A' && c <= 'Z'      ? 0.73
               : strchr("cksvxyz_*\"?", c) ? 0.57
                                           : 0.64;
    if (c == 0xB2 || c == 0xB3 || c == 0xB7 || c == 0xB9 || (c >= 0x2070 && c <= 0x209F))
        return 0.43; /* raised and lowered figures */
    int columns = utf8proc_charwidth(c);
    return columns == 0 ? 0 : columns == 2 || c == REPLACEMENT ? 1.03 : c < 0x2000 ? 0.7 : 0.86;
}

double kb_text_width(const char *text, double size)
{
    double width = 0;
    while (*text)
        width += width_of(next_character(&text));
    return width * size;
}

kb_caption kb_shortened(const char *text, double size, double room)
{
    if (strlen(text) < KB_MESSAGE_SIZE && kb_text_width(text, size) <= room * (1 + 1e-9))
        return kb_say("%s", text);
    const char *end = text, *next = text;
    for (double width = size; width <= room && *next && next - text < KB_MESSAGE_SIZE - 8;) {
        end = next;
        width += size * width_of(next_character(&next));
    }
    return kb_say("%.*s…", (int)(end - text), text);
}

static void add_escaped(kb_text *out, const char *text)
{
    while (*text) {
        utf8proc_int32_t c = next_character(&text);
        utf8proc_uint8_t bytes[4];
        if (c == '<' || c == '>' || c == '&')
            kb_text_add(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
        else
            kb_text_bytes(out, (const char *)bytes, (size_t)utf8proc_encode_char(c, bytes));
    }
}

void kb_svg_text(kb_text *out, kb_xy at, kb_font font, const char *text)
{
    double room = font.room > 0 ? font.room / (font.bold ? 1.14 : 1) : INFINITY;
    double size = font.size * fmax(0.8, fmin(1, room / kb_text_width(text, font.size)));
    kb_text_add(out, "<text");
    if (font.role)
        kb_text_format(out, " class=\"%s\"", font.role);
    kb_text_format(out, " x=\"%.1f\" y=\"%.1f\" dy=\".35em\" font-size=\"%.3g\"", at.x, at.y, size);
    if (font.colour)
        kb_text_format(out, " fill=\"#%06X\"", font.colour);
    if (font.anchor != KB_CENTRED)
        kb_text_format(out, " text-anchor=\"%s\"", font.anchor == KB_FROM_LEFT ? "start" : "end");
    if (font.bold)
        kb_text_add(out, " font-weight=\"bold\"");
    if (font.upwards)
        kb_text_format(out, " transform=\"rotate(-90 %.1f %.1f)\"", at.x, at.y);
    kb_text_add(out, ">");
    add_escaped(out, kb_shortened(text, size, room).text);
    kb_text_add(out, "</text>\n");
}
