export const STOP_ADVICE =
  "The loop has stopped finding anything: the tasks no longer discriminate, the harness is good already, or too little is being harvested."
