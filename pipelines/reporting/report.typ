// Sets a `Document`, which pdf.py leaves beside this file.
#let report = json("document.json")

#let ink = rgb("#23262e")
#let quiet = rgb("#5f6470")
#let rule = rgb("#dcd8cf")
#let well = rgb("#f7f5f1")
#let accent = rgb("#2b4cb3")
#let tones = (success: rgb("#17693f"), warning: rgb("#8a5300"), error: rgb("#b3261e"))
#let margin = 18mm
#let tallest-picture = 120mm
#let toned(tone, plain: ink) = tones.at(tone, default: plain)
#let small(body) = text(size: 8pt, fill: quiet, body)

#set document(title: report.title, author: "Facetry")
#set text(font: report.fonts, size: 10pt, fill: ink)
#set par(leading: 0.6em, spacing: 1em)
#set block(spacing: 12pt)
#set page(
  paper: "a4",
  margin: (x: margin, top: 20mm, bottom: 22mm),
  footer: context small(grid(
    columns: (1fr, auto),
    column-gutter: 2em,
    [#report.title #h(0.4em) · #h(0.4em) #report.label],
    counter(page).display("1 / 1", both: true),
  )),
)
#show heading.where(level: 1): set text(size: 15pt, weight: 600)
#show heading.where(level: 1): set block(above: 26pt, below: 12pt)
#show heading.where(level: 2): set text(size: 10.5pt, weight: 600)
#show heading.where(level: 2): set block(above: 18pt, below: 7pt)
// A long name with no spaces would run over its neighbours.
#show regex("[\w.]{25,}"): word => word.text.replace(regex("[^_]{20}|_"), part => part.text + sym.zws)

#let cell-text(cell) = {
  text(fill: toned(cell.tone), weight: if cell.tone == "" { 400 } else { 600 }, cell.text)
  if cell.detail != "" { linebreak() + text(size: 7.5pt, fill: quiet, cell.detail) }
}

#let paragraph(it) = par(if it.is_quiet { text(size: 9pt, fill: quiet, it.text) } else { it.text })

#let notice(it) = {
  let colour = toned(it.tone, plain: quiet)
  block(
    width: 100%,
    fill: color.mix((colour, 7%), (white, 93%), space: rgb),
    stroke: (left: 2.5pt + colour),
    inset: if it.is_answer { 14pt } else { (x: 14pt, y: 9pt) },
    breakable: false,
    if it.is_answer {
      text(size: 17pt, weight: 600, fill: colour, it.title)
      if it.text != "" { block(above: 10pt, text(size: 11pt, it.text)) }
    } else [#text(weight: 600, fill: colour, it.title) #it.text],
  )
}

#let figures(it) = block(breakable: false, grid(
  columns: (1fr,) * calc.min(it.items.len(), 4),
  gutter: 8pt,
  fill: well,
  inset: 11pt,
  ..it.items.map(((name, cell)) => stack(
    spacing: 8pt,
    text(size: 9pt, fill: quiet, name),
    text(size: if cell.text.len() > 10 { 16pt } else { 21pt }, weight: 600, fill: toned(cell.tone), cell.text),
    ..if cell.detail != "" { (small(cell.detail),) },
  )),
))

#let facts(it) = grid(
  columns: (auto, 1fr),
  column-gutter: 18pt,
  row-gutter: 8pt,
  ..it.items.map(((name, cell)) => (text(fill: quiet, name), cell-text(cell))).flatten(),
)

#let rows(it) = {
  let columns = range(it.columns.len())
  let length(x) = if x in it.numeric { 0 } else { calc.max(..it.rows.map(row => row.at(x).text.len())) }
  let wordiest = columns.sorted(key: x => -length(x)).first()
  let head(x, is-tight) = {
    let words = text(size: 0.92em, weight: 600, fill: quiet, it.columns.at(x))
    if not (is-tight and x in it.numeric) { words } else if columns.len() > 10 {
      rotate(-90deg, reflow: true, box(width: calc.min(measure(words).width, 70pt), align(left, words)))
    } else { box(width: calc.min(measure(words).width, 40pt), words) }
  }
  let pad(is-tight) = if is-tight { 4pt } else { 6pt }
  // Spare room widens the gaps, up to a point, and the wordiest column takes the rest.
  let gap(spare) = if spare == none { 0pt } else { calc.min(spare / columns.len(), 50pt) }
  let set-in(size, is-tight, spare: none) = text(size: size, context table(
    columns: columns.map(x => if x == wordiest and spare != none { 1fr } else { auto }),
    align: (x, y) => (if x in it.numeric { right } else { left }) + (if y == 0 { bottom } else { top }),
    inset: (x, _) => (left: if x > 0 { gap(spare) } else { 0pt } + pad(is-tight), right: pad(is-tight), y: 5pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt + ink } else { 0.4pt + rule }),
    table.header(..columns.map(x => head(x, is-tight))),
    ..it.rows.flatten().map(cell => table.cell(
      fill: if cell.shade > 0 { accent.transparentize(100% - cell.shade * 35%) },
      breakable: false,
      cell-text(cell),
    )),
  ))
  block(breakable: it.rows.len() > 12, above: 18pt, {
    heading(level: 2, it.title)
    if it.note != "" { block(sticky: true, below: 6pt, text(size: 8.5pt, fill: quiet, it.note)) }
    set par(leading: 0.45em)
    // The roomiest style in which no cell wraps, or else the tightest.
    context {
      let styles = ((9pt, false), (9pt, true), (7.5pt, true))
      let spare(style) = page.width - 2 * margin - measure(set-in(..style)).width
      let style = styles.find(style => spare(style) >= 0pt)
      if style == none { set-in(..styles.last()) } else { set-in(..style, spare: spare(style)) }
    }
  })
}

#let gallery(it) = block(breakable: it.title == "", above: 20pt, {
  let key((name, colour)) = box[
    #box(width: 7pt, height: 7pt, radius: 1pt, fill: rgb(colour), stroke: 0.3pt + quiet) #small(name)
  ]
  if it.title != "" or it.legend.len() > 0 {
    block(sticky: true, below: 7pt, grid(
      columns: (1fr, auto),
      align: bottom,
      if it.title != "" { heading(level: 2, it.title) },
      it.legend.map(key).join(h(1em)),
    ))
  }
  grid(
    columns: (1fr,) * it.columns,
    column-gutter: 6pt,
    row-gutter: 9pt,
    ..it.pictures.map(picture => grid.cell(colspan: if picture.is_wide { it.columns } else { 1 }, breakable: false, {
      let sized = image.with(picture.file, alt: it.title + " " + picture.title)
      layout(room => {
        let full = sized(width: room.width)
        if measure(full).height > tallest-picture { sized(height: tallest-picture) } else { full }
      })
      if picture.title != "" {
        block(above: 5pt, text(size: 8pt)[#text(weight: 600, picture.title) #box(small(picture.caption))])
      }
    })),
  )
})

#let setters = (
  paragraph: paragraph,
  notice: notice,
  figures: figures,
  facts: facts,
  table: rows,
  gallery: gallery,
)

#text(size: 9pt, weight: 600, fill: accent, tracking: 0.08em, upper("Facetry · " + report.label))
#block(above: 12pt, below: 12pt, text(size: if report.title.len() > 60 { 16pt } else { 25pt }, weight: 600, report.title))
#text(fill: quiet, report.byline)

#for (index, section) in report.sections.enumerate() {
  // An answer that ran over its page is not left alone on the next.
  if index == 1 {
    [#block(height: 0pt, spacing: 0pt) <answered>]
    context if locate(<answered>).page() == 1 { pagebreak() }
  }
  heading(section.title)
  for part in section.blocks { setters.at(part.kind)(part) }
}
