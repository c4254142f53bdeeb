"""The lesson on separation: `prose` has the words, `exhibits` the controls, and charts.lesson the plots."""
