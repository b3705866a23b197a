# Prints the examples of a man page or of a Markdown file as a bash script.
#
# A display is run if it is in an EXAMPLES section or starts like a command. A comment on the line
# before it says otherwise:
#     example: COMMAND    the display is that command's standard input
#     not run: REASON
function plain(text) {
    if (FILENAME ~ /\.md$/)
        return text
    gsub(/\\\(aq/, "'", text)
    gsub(/\\\(dq/, "\"", text)
    gsub(/\\&/, "", text)
    gsub(/\\-/, "-", text)
    gsub(/\\e/, "\\", text)
    return text
}

function is_command(text) {
    return text !~ /=>/ && text ~ /^(ir-[a-z-]+|cc|diff|for [a-z]+ in|python3|[A-Z_]+=[^ ]*)[ \n]/
}

function finish() {
    if (remark ~ /^example: /)
        printf "%s <<'END_OF_EXAMPLE'\n%sEND_OF_EXAMPLE\n", substr(remark, 10), display
    else if (remark == "" && (section == "EXAMPLES" || is_command(display)))
        printf "%s", display
    display = remark = ""
    is_open = 0
}

/^(\.\\"|<!--) (example|not run): / { sub(/^[^ ]* /, ""); sub(/ -->$/, ""); remark = $0; next }

FILENAME ~ /\.md$/ {
    if (/^```/ && !is_open)
        is_open = 1
    else if (/^```/ || (!is_open && display != "" && !/^    /))
        finish()
    else if (is_open || sub(/^     */, ""))
        display = display $0 "\n"
    next
}

/^\.Sh / { section = $2 }
/^\.Ed/ { finish() }
is_open { display = display plain($0) "\n" }
/^\.Bd -literal/ { is_open = 1 }
sub(/^\.Dl /, "") { display = plain($0) "\n"; finish() }
END { if (display != "") finish() }
