import { readFileSync } from "node:fs";
import { load, train } from "shnn";

const trained = await train({ system: "pendulum", h: 0.4 });
const model = await load(trained.toBytes());
const messageOf = (request) =>
  request.then(
    () => "accepted",
    (error) => error.message,
  );
console.log(
  JSON.stringify({
    report: trained.report,
    energies: model.energy([
      [0, 0],
      [1, 2],
    ]),
    outside: [model.energy, model.field].map(
      (read) =>
        read([
          [0, 1],
          [9, 1],
        ]).outside,
    ),
    unpacked: (await train({ tables: [readFileSync("swing.npz")] })).report.data.rows,
    orbit: model.rollout([0, 2], 10, { dt: 1 }),
    steps: model.rollout([0, 2], 10, { discrete: true }),
    refusals: await Promise.all(
      [
        load(new Uint8Array(3)),
        train({ h: -1 }),
        train({ signal: AbortSignal.abort() }),
        Promise.resolve([0, 1]).then(model.energy),
      ].map(messageOf),
    ),
  }),
);
