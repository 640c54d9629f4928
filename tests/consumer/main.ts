import { train } from "shnn";
import "shnn/element";

const demo = document.querySelector("shnn-demo");
demo?.addEventListener("shnn-trained", ({ detail }) => (demo.title = detail.solver));
// @ts-expect-error The types know the systems.
export const refused = () => train({ system: "no-such-system" });
document.title = `${(await train({ system: "pendulum", h: 0.4 })).report.eps_h}`;
