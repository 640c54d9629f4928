// The usual worker. The page sends it the module that it has compiled.

import { serve } from "./serve";

serve((module) => Promise.resolve(module as WebAssembly.Module));
