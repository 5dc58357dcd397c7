import { requireFlag } from "../framework/require.js"

export const requireVerdict = requireFlag(
  "KEEP KILL INCONCLUSIVE RERUN CONFIRM RECHECK ACCEPT REJECT UNMEASURED BETTER WORSE CHEAPER NO_CLEAR_DIFFERENCE CALIBRATED UNSTABLE".split(
    " ",
  ),
)
