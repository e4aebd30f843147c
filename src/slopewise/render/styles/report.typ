#set page(paper: "a4", margin: 2.5cm, numbering: "1")
#set text(font: "Libertinus Serif", size: 11pt, lang: "en")
#set par(leading: 0.6em, spacing: 1em)
#set list(indent: 0.4em)
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 1): set text(size: 14pt, fill: rgb("005a8f"))
#show heading.where(level: 2): set text(size: 11.5pt)

// A name or path longer than its column may break anywhere, rather than run off the page.
#show regex("[^\\s]{26,}"): word => word.text.clusters().map(box).join()

#let report-title(words) = block(below: 1.3em, text(size: 20pt, weight: "bold", words))

#let listing(words, size) = block(width: 100%, inset: 6pt, radius: 2pt, fill: luma(246), {
  show raw: set text(size: size)
  raw(words, block: true)
})

#let equation-line(lead, line, further) = block(spacing: 0.9em, inset: (left: 1.2em), {
  set text(top-edge: "bounds", bottom-edge: "bounds")
  let whole = box(hide(lead) + h(if further { 1em } else { 0em }) + line)
  layout(room => {
    let share = calc.min(1, room.width / calc.max(measure(whole).width, 1pt))
    scale(share * 100%, reflow: true, box(width: measure(whole).width + 1pt, whole))
  })
})

#let labelled(label, words) = text(size: 10pt, strong(label) + " " + words)

#let table-caption(label, words) = {
  block(sticky: true, above: 1.2em, labelled(label, words))
  v(0.6em, weak: true)
}

#let table-note(words) = v(0.6em, weak: true) + block(text(size: 9pt, words))

#let ruled(breakable, size, ..contents) = block(breakable: breakable, above: 1.2em, below: 1.2em, {
  set text(size: size * 10pt)
  table(stroke: none, inset: (x: size * 5pt, y: 4pt), ..contents)
})

// The rule is an inner block's, since the lines under neighbouring cells would join up.
#let spanner(count, words) = table.cell(
  colspan: count,
  align: center + bottom,
  inset: (bottom: 0pt),
  block(width: 100%, inset: (bottom: 4pt), stroke: (bottom: 0.4pt), strong(words)),
)

#let plot(svg, caption) = block(breakable: false, above: 1.4em, below: 1.4em, width: 100%, {
  align(center, image(bytes(svg), format: "svg"))
  block(above: 0.5em, caption)
})
