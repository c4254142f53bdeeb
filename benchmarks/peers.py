"""The same question put to each peer: estimates, profile limits and penalized likelihood-ratio tests."""

import json
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from firthmodels import FirthLogisticRegression

_LOGISTF = """
suppressMessages(library(logistf))
json <- function(x) paste0('[', paste(ifelse(is.finite(x), sprintf('%.17g', x), 'NaN'), collapse = ','), ']')
for (path in commandArgs(TRUE)) {
  d <- read.csv(path); warned <- FALSE
  model <- reformulate(c(grep('^x', names(d), value = TRUE), if ('o' %in% names(d)) 'offset(o)'), 'y')
  run <- function() withCallingHandlers(logistf(model, d, weights = w), warning = function(x) {
    warned <<- TRUE; invokeRestart('muffleWarning')
  })
  cat(tryCatch({
    repeats <- 0; start <- Sys.time()
    while (repeats == 0 || Sys.time() - start < as.numeric(Sys.getenv('SECONDS_EACH'))) {
      f <- run(); repeats <- repeats + 1
    }
    sprintf('{"coef":%s,"ci_lower":%s,"ci_upper":%s,"p_value":%s,"warned":%d,"seconds":%g}',
            json(coef(f)), json(f$ci.lower), json(f$ci.upper), json(f$prob), warned,
            as.numeric(Sys.time() - start, units = 'secs') / repeats)
  }, error = function(e) 'null'), '\\n')
}
"""


def firthmodels_fit(X, y, weights=None, offset=None):
    return FirthLogisticRegression(backend="numba").fit(X, y, weights, offset)


def firthmodels_inference(X, y, weights=None, offset=None):
    model = firthmodels_fit(X, y, weights, offset).lrt()
    return model, model.conf_int(method="pl")


def firthmodels_answers(*arrays):
    """None if it raises an error."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            model, limits = firthmodels_inference(*arrays)
        except Exception:
            return None
    lower, upper = np.roll(limits, 1, axis=0).T  # its intercept comes last
    return {
        "coef": np.r_[model.intercept_, model.coef_],
        "ci_lower": lower,
        "ci_upper": upper,
        "p_value": np.roll(model.lrt_pvalues_, 1),
        "warned": bool(caught),
    }


def has_logistf():
    rscript = shutil.which("Rscript")
    return (
        bool(rscript)
        and subprocess.run([rscript, "-e", "library(logistf)"], capture_output=True).returncode == 0
    )


def logistf_answers(problems, seconds_each=0.0):
    """For each (X, y, weights, offset): the answers with the mean time of a call, or None after an error."""
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for i, (X, y, weights, offset) in enumerate(problems):
            frame = pd.DataFrame(X).add_prefix("x").assign(y=y, w=1.0 if weights is None else weights)
            paths.append(Path(folder, f"{i}.csv"))
            (frame if offset is None else frame.assign(o=offset)).to_csv(paths[-1], index=False)
        script = Path(folder, "peer.R")
        script.write_text(f"Sys.setenv(SECONDS_EACH = {seconds_each})\n{_LOGISTF}")
        output = subprocess.run(
            ["Rscript", script, *paths], capture_output=True, text=True, check=True
        ).stdout
    return [json.loads(line) for line in output.splitlines() if line.startswith(("{", "null"))]
